"""The composer on true boxes: how many sentences it finds, and how long the search takes."""

import time
from statistics import mean

from benchmarks.truth import Labelled
from rea.language.compose import compose

if __name__ == "__main__":
    data = Labelled.from_arguments(__doc__)
    vocabulary, scenes = data.vocabulary, list(data.scenes())
    compose(scenes[0], vocabulary)  # Loads the libraries.
    seconds, drafts = [], []
    for scene in scenes:
        started = time.perf_counter()
        drafts.append(compose(scene, vocabulary))
        seconds.append(time.perf_counter() - started)
    targets = mean(len({frozenset(draft.target_ids) for draft in found}) for found in drafts)
    words = mean(len(draft.wording.text.split()) for found in drafts for draft in found)
    print(
        f"{len(scenes)} images: {mean(map(len, drafts)):.1f} sentences an image, "
        f"on {targets:.1f} different targets"
    )
    print(
        f"{words:.1f} words a sentence; "
        f"the search takes {mean(seconds):.3f} s an image, {max(seconds):.3f} s at most"
    )
