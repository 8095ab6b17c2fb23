from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from sqlalchemy import update

from rea.db.columns import now
from rea.team.tables import Lease
from tests.team.conftest import accept_all, one_stack


def test_referees_who_ask_at_once_never_get_the_same_image(join, base, add):
    images = add(*range(12))
    referees = [join(f"referee {number}", "referee") for number in range(6)]

    with ThreadPoolExecutor(6) as pool:
        given = list(pool.map(lambda referee: referee.post(f"{base}/queue", {"limit": 2}), referees))

    assert sorted([*ids for ids in given]) == [image["id"] for image in images]


@one_stack
def test_a_lease_holds_until_it_is_left_or_lies_idle(installation, ana, ben, base, add):
    images = add(1, 2, 3)
    first, second, third = (image["id"] for image in images)

    def ask(referee, **form):
        return referee.post(f"{base}/queue", {"order": "images", "limit": 2} | form)

    assert ask(ana) == [first, second]
    assert ask(ben) == [third]
    assert ben.client.put(f"/api/images/{first}/lease").json() == {"holder": "ana"}

    assert ask(ana, keep=[second], skip=[first]) == [second]
    assert ask(ben, keep=[third]) == [third, first]

    with installation.db.write() as session:
        session.execute(update(Lease).values(expires_at=now() - timedelta(seconds=1)))
    assert ask(ana, keep=[second]) == [second, first]
    assert ask(ben, keep=[third, first]) == [third], "one who comes back does not take it from a colleague"

    accept_all(ben, images[2])
    assert ask(ben, keep=[third]) == []
    assert ask(ana, limit=0) == []
    assert ask(ben) == [first, second]


@one_stack
def test_another_projects_image_cannot_be_leased_by_naming_it(ana, ben, base, add):
    [image] = add(1)
    own = ben.project("Ben's")
    assert ben.post(f"/projects/{own['id']}/queue", {"keep": [image["id"]]}) == []
    assert ana.post(f"{base}/queue", {}) == [image["id"]]


@one_stack
def test_next_gives_each_referee_an_image_of_their_own_with_all_that_is_on_it(ana, ben, base, add):
    [image] = add(1)

    assert ana.post(f"{base}/next", {}) == ana.get(f"/images/{image['id']}")
    assert ben.post(f"{base}/next", {}) is None
