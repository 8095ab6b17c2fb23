"""The other calls that REA-Engine's pages make. Label Studio has no counterpart to most."""

from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.versus.ours import Ours


def calls(product: Ours) -> Iterator[tuple[str, Callable[[], object]]]:
    owner, base, car = product.referees[0], f"/projects/{product.project}", product.category_ids["car"]
    while owner("GET", f"{base}/statistics")["images_uncounted"]:
        pass
    for path in (
        *("", "/images", "/images?show=to_review", "/jobs", "/queue?order=doubtful"),
        *(
            "/search/pairs?text=bus&status=proposed",
            "/search/pairs?flagged=true",
            "/search/pairs?max_size=20",
        ),
        *(f"/search/regions?category={car}", "/search/regions?max_size=20", "/search/images?text=0042"),
        *(f"/grid?category_id={car}&status=accepted", "/grid/counts", "/quality", "/agreement"),
        *("/statistics", "/conditions", "/flights", "/training", "/usage", "/offers", "/export/summary"),
    ):
        yield f"GET P{path}", partial(owner, "GET", base + path)
    for path in "/writing", "/second-looks":
        yield f"POST P{path}", partial(owner, "POST", base + path, {})
