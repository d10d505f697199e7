import hashlib
import os
import random
import socket

import pytest

from datamill import DatamillError
from tests.kit.waiting import until


def upload(user, *files):
    return user.http.post("/api/files", files=[("files", file) for file in files])


def drafts(service):
    return list((service.home / "blobs" / "drafts").iterdir())


def test_folders_survive_and_unsafe_names_are_refused_one_by_one(user):
    names = ["q1/report.csv", "../report.csv", "q2/report.csv", "/etc/passwd", 'Übersicht "neu"; 50%.csv']
    answer = upload(user, *[(name, name.encode()) for name in names]).json()
    assert [file["name"] for file in answer["files"]] == names[::2]
    assert [each["name"] for each in answer["rejected"]] == names[1::2]
    for file in answer["files"]:
        assert user.http.get(f"/api/files/{file['id']}/content").text == file["name"]


def test_bytes_come_back_whole_and_an_upload_can_be_repeated(user):
    content = random.Random(1).randbytes(3_000_000) + b"\r\n--\r\n"
    first, again = (upload(user, ("a.bin", content), ("a.bin", content)).json()["files"] for _ in range(2))
    assert first == again == [first[0]] * 2
    assert (first[0]["size"], first[0]["sha256"]) == (len(content), hashlib.sha256(content).hexdigest())
    assert user.http.get(f"/api/files/{first[0]['id']}/content").content == content


def test_a_download_cannot_run_in_our_origin(user):
    answer = user.http.get(f"/api/files/{user.put('page.html', '<script>alert(1)</script>')}/content")
    assert answer.headers["Content-Disposition"].startswith("attachment")
    assert "sandbox" in answer.headers["Content-Security-Policy"]


def test_a_file_over_the_limit_is_refused_and_its_neighbours_kept(service, user):
    answer = upload(user, ("big.bin", bytes(21 << 20)), ("small.txt", b"x")).json()
    assert [file["name"] for file in answer["files"]] == ["small.txt"]
    assert "20 MB" in answer["rejected"][0]["reason"]
    until(lambda: not drafts(service))


def raw_upload(user, length, body):
    connection = socket.create_connection(("127.0.0.1", int(user.service.url.rpartition(":")[2])), timeout=30)
    head = f"POST /api/files HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {user.key}\r\n"
    head += f"Content-Length: {length}\r\n"
    part = '--b\r\nContent-Disposition: form-data; name="files"; filename="a"\r\n\r\n'
    connection.sendall(f"{head}Content-Type: multipart/form-data; boundary=b\r\n\r\n{part}".encode() + body)
    return connection


def test_a_huge_upload_is_refused_before_it_is_sent(user):
    with raw_upload(user, 10**12, b"") as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_an_upload_goes_to_disk_as_it_arrives_and_a_broken_one_leaves_nothing(service, user):
    with raw_upload(user, 5_000_000, bytes(2_000_000)):
        until(lambda: [draft for draft in drafts(service) if draft.stat().st_size > 1_000_000])
    until(lambda: not drafts(service))
    assert list(user.files()) == []


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"json": {}}, 415),
        ({"files": {"file": ("a", b"a")}}, 422),
        ({"files": {"files": ("a", b"a")}, "data": {"folder": "x"}}, 422),
        ({"content": b"--b\r\nrubbish", "headers": {"Content-Type": "multipart/form-data; boundary=b"}}, 400),
    ],
)
def test_a_wrong_upload_says_what_is_wrong(user, request_, status):
    answer = user.http.post("/api/files", **request_)
    assert (answer.status_code, answer.json()["status"]) == (status, status)
    assert list(user.files()) == []


def test_lists_are_paged(user):
    names = [f"{number}.txt" for number in range(5)]
    upload(user, *[(name, b"x") for name in names])
    seen, params = [], {"limit": 2}
    while params:
        page = user.http.get("/api/files", params=params).json()
        seen.append([file["name"] for file in page["items"]])
        params = page["next"] and {"limit": 2, "cursor": page["next"]}
    assert seen == [names[:2], names[2:4], names[4:]]


def test_a_search_finds_the_names_that_have_every_word(user):
    upload(user, *[(name, b"x") for name in ("2026/Sales.csv", "2025/sales.csv", "2026/50%.txt")])

    def found(search):
        return [
            file["name"] for file in user.http.get("/api/files", params={"search": search}).json()["items"]
        ]

    assert (found("sales 2026"), found("%")) == (["2026/Sales.csv"], ["2026/50%.txt"])


def test_the_sdk_sends_odd_names_and_empty_files_across_requests(user, tmp_path, monkeypatch):
    monkeypatch.setattr("datamill.uploading.FIRST_FILES", 2)
    contents = {'say "hi"; 5%s.txt': b"\r\n", "empty": b"", "Größe.bin": bytes(600_000), "z": b"--"}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    sent = []
    stored = user.upload_as({name: tmp_path / name for name in contents}, sent.append)
    assert {file.name: user.http.get(f"/api/files/{file.id}/content").content for file in stored} == contents
    assert sum(sent) == 600_004


@pytest.mark.parametrize("size", [300_000, 900_000])
def test_a_file_that_changes_while_it_is_sent_is_not_stored(user, tmp_path, size):
    (path := tmp_path / "log.txt").write_bytes(bytes(600_000))
    with pytest.raises(DatamillError, match="changed while it was being sent"):
        user.upload(path, progress=lambda sent: sent and os.truncate(path, size))
    assert list(user.files()) == []


def test_a_run_keeps_its_files_when_they_are_deleted(user):
    file_id = user.put("a.txt", "kept")
    run = user.finish(user.script("print(open('a.txt').read())"))
    user.delete_file(file_id)
    assert user.finish(user.fork(run.id)).result["stdout"] == "kept\n"


def test_uploading_starts_the_reading(service, user):
    user.put("a.csv", "a,b\n1,2\n")
    until(
        lambda: service.sql("SELECT 1 FROM readings WHERE workspace_id = %s AND bundle <> ''", user.workspace)
    )


def test_description_table_and_text_need_no_model(user, model):
    table = user.put("sales.csv", "Sales 2026;\r\n;\r\nPostcode;Amount\r\n01234;1.234,50\r\n04109;7,25\r\n")
    assert "Sales 2026" in user.describe(table).text
    rows = user.rows(table, limit=1)
    assert (rows.columns, rows.items, rows.total, rows.next) == (
        ["Postcode", "Amount"],
        [["01234", 1234.5]],
        2,
        "1",
    )
    assert [page.text for page in user.pages(user.put("note.txt", "Grüße\n"))] == ["Grüße\n"]
    assert model.calls == []


def test_a_corrupt_file_fails_alone(user):
    good, bad = upload(user, ("a.csv", b"a,b\n1,2\n"), ("b.xlsx", b"PK\x03\x04 cut short")).json()["files"]
    assert (user.describe(good["id"]).error, bool(user.describe(bad["id"]).error)) == (None, True)
    assert "b.xlsx could not be read" in user.http.get(f"/api/files/{bad['id']}/tables/0").json()["detail"]
