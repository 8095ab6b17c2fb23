from datetime import timedelta

from sqlalchemy import func, select, update

from rea.annotations.tables import Region
from rea.db.columns import Base, now
from rea.db.trash import including_deleted
from rea.drafts import sentences
from rea.images.tables import Flight, Image
from rea.projects.tables import Project
from rea.runtime import upkeep
from tests.team.conftest import labelled, one_stack


def send(referee, path, *images):
    return referee.client.post(f"/api{path}", json={"image_ids": [image["id"] for image in images]})


def age(installation, table, days):
    with installation.db.write() as session, including_deleted(session):
        deleted = update(table).where(table.deleted_at.is_not(None))
        session.execute(deleted.values(deleted_at=now() - timedelta(days)))


def test_a_deleted_image_is_nowhere_and_comes_back_with_its_work(ana, project, base, add):
    ana.put(f"{base}/sampling", {"share": 1})
    kept, gone = add(1, 2, status="accepted")
    sheet = ana.sheet(gone)

    def counts():
        return {
            "gallery": ana.get(f"{base}/images")["total"] * 2,
            "progress": ana.get(base)["progress"]["accepted_pairs"],
            "export": len(ana.export(project)["expressions"]),
            "statistics": ana.get(f"{base}/statistics")["charts"]["pairs"],
            "second looks": ana.get(f"{base}/quality")["waiting"],
            "pairs": ana.get(f"{base}/search/pairs")["total"],
            "regions": ana.get(f"{base}/search/regions")["total"],
            "grid": sum(row["accepted"] for row in ana.get(f"{base}/grid/counts")),
        }

    assert counts() == dict.fromkeys(counts(), 4)
    send(ana, f"{base}/trash", gone).raise_for_status()

    assert counts() == dict.fromkeys(counts(), 2)
    assert ana.get(f"/images/{kept['id']}/neighbours")["next"] is None
    assert ana.client.get(f"/api/images/{gone['id']}/thumbnail").status_code == 404
    assert [image["name"] for image in ana.get(f"{base}/trash")["images"]] == ["north/2.png"]

    send(ana, f"{base}/trash/restore", gone).raise_for_status()
    assert counts() == dict.fromkeys(counts(), 4)
    assert ana.sheet(gone).expressions == sheet.expressions


@one_stack
def test_an_image_deleted_while_it_is_drafted_does_not_stop_the_others(ana, base, add, work, monkeypatch):
    gone, kept = add(1, 2)
    measure = sentences.measure

    def delete_first(task, image_id, pixels):
        if image_id == gone["id"]:
            send(ana, f"{base}/trash", gone).raise_for_status()
        return measure(task, image_id, pixels)

    monkeypatch.setattr(sentences, "measure", delete_first)
    work("draft")

    assert ana.get(f"{base}/trash")["total"] == 1
    assert [(job["status"], job["problems"]) for job in ana.get(f"{base}/jobs")] == [("done", [])] * 2
    assert ana.sheet(kept).image["drafting"] == "done"


@one_stack
def test_every_shape_of_statement_hides_the_trash(installation, ana, base, add):
    _, gone = add(1, 2)
    send(ana, f"{base}/trash", gone).raise_for_status()
    count = select(func.count())
    with installation.db.write() as session:
        assert session.get(Image, gone["id"]) is None
        for query in (
            count.where(Image.width > 0),
            count.select_from(Image),
            count.select_from(Flight).join(Image),
            count.select_from(select(Image.id).subquery()),
            count.select_from(select(Image.id).union(select(Image.id)).subquery()),
            select(func.count(Region.image_id.distinct())).where(Region.image_id.in_(select(Image.id))),
            select(func.count(Region.image_id.distinct())).where(Region.image_id == Image.id),
        ):
            assert session.scalar(query) == 1, str(query)
        assert len(session.scalars(update(Image).values(rank=1).returning(Image.id)).all()) == 1


@one_stack
def test_importing_a_deleted_image_restores_it_and_its_path_stays_its_own(ana, project, base, add, work):
    [image] = add(1)
    send(ana, f"{base}/trash", image).raise_for_status()
    ana.upload(project, {"north/1.png": labelled([2])["north/2.png"]})
    work("import")

    both = add(1)

    assert len({each["name"] for each in both}) == 2
    assert (both[0]["id"], both[0]["open_pairs"]) == (image["id"], 2)
    assert ana.get(f"{base}/trash")["total"] == 0


@one_stack
def test_images_of_another_project_are_refused_with_the_rest(ana, base, add):
    [image], other = add(1), ana.project("Other")
    assert send(ana, f"/projects/{other['id']}/trash", image).status_code == 404
    assert send(ana, f"{base}/trash", image, {"id": 999}).status_code == 404
    assert ana.get(base)["progress"]["images"] == 1


@one_stack
def test_a_deleted_project_stops_frees_its_name_and_can_be_restored(ana, ben, project, base, add):
    [image] = add(1)
    [drafting] = [job for job in ana.get(f"{base}/jobs") if job["status"] == "queued"]
    ana.client.delete(f"/api{base}").raise_for_status()

    for path in (base, f"/images/{image['id']}", f"/jobs/{drafting['id']}"):
        assert ana.client.get(f"/api{path}").status_code == 404
    assert ana.get("/projects") == ben.get("/projects") == ben.get("/deleted-projects") == []
    ana.project("streets")

    restored = ana.post(f"/deleted-projects/{project['id']}/restore")

    assert (restored["name"], ben.get(base)["progress"]["open_pairs"]) == ("Streets (restored)", 2)
    assert [job["status"] for job in ana.get(f"{base}/jobs") if job["kind"] == "draft"] == [
        "queued",
        "cancelled",
    ]


def test_after_thirty_days_upkeep_leaves_nothing(installation, ana, project, base, add):
    ana.put(f"{base}/sampling", {"share": 1})
    _, gone = add(1, 2, status="accepted")
    ana.post(f"{base}/second-looks", limit=10)
    ana.post(f"{base}/invitations", {})
    send(ana, f"{base}/trash", gone).raise_for_status()

    def rows():
        upkeep.tidy(installation)
        with installation.db.read() as session:
            return {
                name: count
                for name, table in Base.metadata.tables.items()
                if (count := session.scalar(select(func.count()).select_from(table)))
            }

    age(installation, Image, 29)
    assert rows()["images"] == 2
    age(installation, Image, 31)
    assert send(ana, f"{base}/trash/restore", gone).status_code == 404
    assert (rows()["images"], rows()["regions"]) == (1, 2)

    ana.client.delete(f"/api{base}").raise_for_status()
    age(installation, Project, 29)
    assert rows()["projects"] == 1
    ana.client.delete(f"/api/deleted-projects/{project['id']}").raise_for_status()
    assert ana.client.post(f"/api/deleted-projects/{project['id']}/restore").status_code == 404
    assert rows().keys() == {"users", "credentials"}
    assert not list(installation.settings.data_dir.rglob(f"*{gone['thumbnail_url'][-12:]}*"))
