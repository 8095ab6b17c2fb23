from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval


def average_precision(path):
    """Of a COCO file's boxes against the file itself, by the reference scorer."""
    truth = COCO(str(path))
    found = [
        annotation | {"score": 1} for annotation in truth.dataset["annotations"] if not annotation["iscrowd"]
    ]
    scorer = COCOeval(truth, truth.loadRes(found), "bbox")
    scorer.evaluate()
    scorer.accumulate()
    scorer.summarize()
    return scorer.stats[0]
