"""A table in a store gives the report that it gives on disk."""

import io
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from azure.storage.blob import generate_container_sas
from cli import counts, error, report, run
from servers import BUCKET, SECRET, Proxy, eventually

KEYS = ("--key=user", "--key=zone,page")


@cache
def upload(store, folder):
    store.upload(folder / "day=0", "events_old")
    return store.upload(folder, "events")


def parquet(values):
    out = io.BytesIO()
    pq.write_table(pa.table({"k": values}), out, compression="none")
    return out.getvalue()


@pytest.mark.parametrize(
    ("part", "args"),
    [
        ("", KEYS),
        ("/", (*KEYS, "--exact", "--workers=7")),
        ("", (*KEYS, "--where=day >= 1 and noise < 0.1")),
        ("", (*KEYS, "--sample=2%", "--where=noise < 0.5")),
        ("/day=[12]/*/1.*", KEYS),
        ("/day=1/zone=12%3A30/1.parquet", ("--key=user",)),
    ],
)
def test_report_equals_local(store, events, part, args):
    remote = report(*args, upload(store, events) + part, env=store.environment())
    assert remote == report(*args, f"{events}{part}")


def test_join_equals_local(store, events):
    def join(left):
        args = (left, events, "--on=user", "--how=left", "--right-where=day = 1")
        result = json.loads(run(*args, env=store.environment(), verb="join").stdout)
        del result["left"]["table"]["path"]
        return result

    assert join(upload(store, events)) == join(events)


def test_row_group_larger_than_the_fetch_budget(s3, tmp_path):
    values = np.random.default_rng(2).integers(0, 1 << 62, (2, 5_000_000))
    table = pa.table({"a": values[0], "b": values[1]})
    pq.write_table(table, tmp_path / "0.parquet", row_group_size=len(table))
    url = s3.upload(tmp_path, "large")
    with Proxy(s3) as proxy:
        assert report("--key=a,b", url, env=proxy.environment) == report("--key=a,b", tmp_path)
        assert proxy.counts()["ranged_bytes"] < 1.2 * (tmp_path / "0.parquet").stat().st_size


def test_listing_of_several_pages(bucket, tmp_path):
    for i in range(1100):
        (tmp_path / f"_{i}").touch()
    (tmp_path / "A.parquet").write_bytes(parquet([1]))
    (tmp_path / "z.parquet").write_bytes(parquet([1, 2]))
    url = bucket.upload(tmp_path, "paged")
    assert counts("--key=k", url, env=bucket.environment()) == {("1",): 2, ("2",): 1}


def test_many_small_folders(bucket, tmp_path):
    for i in range(150):
        for name in ("0.parquet", "q=a b+c/1.parquet", "_temporary/2.parquet"):
            file = tmp_path / f"p={i}" / name
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(parquet([i % 7]))
    url = bucket.upload(tmp_path, "folders")
    with Proxy(bucket) as proxy:
        assert report("--key=p,k", url, env=proxy.environment) == report("--key=p,k", tmp_path)
        counted = proxy.counts()
        assert url.startswith("abfss") or counted["requests"] - counted["held"] < 40
    part = "/p=1?/q*"
    assert report("--key=k", url + part, env=bucket.environment()) == report(
        "--key=k", f"{tmp_path}{part}"
    )


def test_folder_markers(bucket):
    bucket.put("marked/p=1/0.parquet", parquet([7]))
    bucket.put("marked/p=1_$folder$", b"")
    if bucket.url.startswith("s3"):
        bucket.fs.create_dir(f"{BUCKET}/marked/p=2")
    else:
        for marker in ("marked", "marked/", "marked/p=1", "marked/p=1/", "marked/p=2/"):
            bucket.put(marker, b"")
    assert counts("--key=p,k", f"{bucket.url}/marked", env=bucket.environment()) == {("1", "7"): 1}


def test_other_spellings(s3, azure, hdfs, events):
    local = report(*KEYS, events)
    sas = generate_container_sas(
        "owner", BUCKET, SECRET, permission="rl", expiry=datetime.now(UTC) + timedelta(hours=1)
    )
    for store, url, env in [
        (s3, f"s3a://{BUCKET}", s3.environment()),
        (s3, f"s3n://{BUCKET}", s3.environment(s3.address.replace("127.0.0.1", "localhost"))),
        (azure, f"az://{BUCKET}", {"AZURE_STORAGE_CONNECTION_STRING": azure.connection_string}),
        (
            azure,
            azure.url,
            azure.environment() | {"AZURE_STORAGE_KEY": "", "AZURE_STORAGE_SAS_TOKEN": sas},
        ),
        (hdfs, "hdfs://", hdfs.environment()),
        (hdfs, f"hdfs://{hdfs.address}", {"HADOOP_USER_NAME": "owner"}),
    ]:
        upload(store, events)
        assert report(*KEYS, f"{url}/events", env=env) == local, url
    assert report(*KEYS, events.as_uri()) == local


def test_no_such_table(store, events):
    url = upload(store, events)[:-1]
    assert f"{url}: no such file or folder" in error(*KEYS, url, env=store.environment())


def test_no_such_bucket(bucket):
    url = bucket.url.replace(BUCKET, "pond") + "/events"
    assert f"{url}: no such bucket" in error(*KEYS, url, env=bucket.environment())


def test_s3_credentials(s3, events):
    url, env = upload(s3, events), s3.environment()
    none = {"AWS_ENDPOINT_URL": env["AWS_ENDPOINT_URL"]}
    assert "no credentials" in error(*KEYS, url, env=none)
    assert "access denied" in error(*KEYS, url, env=env | {"AWS_ACCESS_KEY_ID": "stranger"})
    assert "access denied" in error(*KEYS, url, env=env | {"AWS_SECRET_ACCESS_KEY": "mistyped"})
    assert "access denied" in error(*KEYS, "--anonymous", url, env=env)
    assert "holds credentials" in error(*KEYS, url.replace("//", f"//owner:{SECRET}@"), env=env)
    s3.fs.create_dir("public")
    s3.put("t/0.parquet", parquet([1]), "public")
    assert counts("--key=k", "--anonymous", "s3://public/t", env=none) == {("1",): 1}


def test_azure_credentials(azure, events):
    url, env = upload(azure, events), azure.environment()
    assert "access denied" in error(*KEYS, url, env=env | {"AZURE_STORAGE_KEY": "d3Jvbmc="})
    other = {"AZURE_STORAGE_CONNECTION_STRING": azure.connection_string}
    assert "another account" in error(*KEYS, url.replace("@owner", "@other"), env=other)
    azure.service.create_container("public", public_access="container").upload_blob(
        "t/0.parquet", parquet([1])
    )
    del env["AZURE_STORAGE_KEY"]
    assert counts("--key=k", "--anonymous", "az://public/t", env=env) == {("1",): 1}


def test_hdfs_permissions(hdfs, events):
    url = hdfs.upload(events / "day=0", "private")
    hdfs.command("lock", "/private")
    assert "access denied" in error(
        *KEYS, url, env=hdfs.environment() | {"HADOOP_USER_NAME": "stranger"}
    )


@pytest.mark.parametrize("fault", ["500", "503", "reset", "short", "trimmed"])
def test_faults_are_retried(bucket, events, fault):
    url = upload(bucket, events)
    with Proxy(bucket, "-share=0.15", f"-faults={fault}") as proxy:
        assert report(*KEYS, url, env=proxy.environment) == report(*KEYS, events)
        assert proxy.counts()["faults"] > 5


def test_lasting_faults_fail_clearly(s3, gcs, azure, events):
    def fail(store, fault):
        with Proxy(store, "-share=1", f"-faults={fault}") as proxy:
            return error(*KEYS, f"{store.url}/events", env=proxy.environment)

    cases = [(s, f) for s in (s3, gcs, azure) for f in ("500", "503", "reset", "short", "trimmed")]
    for store in (s3, gcs, azure):
        upload(store, events)
    with ThreadPoolExecutor(len(cases)) as pool:
        for (store, fault), line in zip(cases, pool.map(lambda c: fail(*c), cases), strict=True):
            assert line.startswith(f"auron: {store.url}/") and "gave up after" in line, (
                fault,
                line,
            )


@pytest.mark.parametrize("change", ["changed", "vanished"])
def test_object_replaced_during_the_scan(bucket, change):
    key = f"{change}/0.parquet"
    bucket.put(key, parquet([1]))
    with Proxy(bucket, "-hold") as proxy, ThreadPoolExecutor() as pool:
        scan = pool.submit(run, "--key=k", f"{bucket.url}/{change}", env=proxy.environment)

        def held():
            assert proxy.counts()["held"]

        eventually(held)
        if change == "changed":
            assert len(parquet([2])) == len(parquet([1]))
            bucket.put(key, parquet([2]))
        else:
            bucket.delete(key)
        proxy.release()
        assert scan.result().returncode == 1
        assert f"{key}: the file {change} during the scan" in scan.result().stderr
