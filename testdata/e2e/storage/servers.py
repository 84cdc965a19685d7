"""Real stores on loopback, and a proxy to put before them."""

import base64
import json
import os
import socket
import subprocess
import time
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

import pyarrow.fs
import pyspark
from azure.storage.blob import BlobServiceClient

TOOLS = Path(os.environ.get("AURON_CACHE", Path.home() / ".cache/auron")) / "storage"
BUCKET = "lake"
SECRET = base64.b64encode(b"a secret that no output may show").decode()


def free_ports(n: int) -> list[int]:
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(n)]
        return [s.getsockname()[1] for s in sockets]


@contextmanager
def running(*command: object, **options: Any) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen([str(word) for word in command], text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def eventually(action: Callable[[], object]) -> None:
    """Repeats an action until it raises nothing, for up to a minute."""
    deadline = time.monotonic() + 60
    while True:
        try:
            action()
            return
        except Exception:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)


def fetch(url: str, data: bytes | None = None, method: str | None = None) -> bytes:
    with urllib.request.urlopen(urllib.request.Request(url, data, method=method)) as response:
        return bytes(response.read())


class Store:
    """A running server. Its environment names an address on loopback and static credentials."""

    url: str
    address: str

    def __init__(self, stack: ExitStack, folder: Path) -> None:
        self.stack, self.folder = stack, folder
        self.log: IO[str] = stack.enter_context((folder / "log").open("w"))
        self.start()

    def launch(self, *command: object, **options: Any) -> "subprocess.Popen[str]":
        options = {"stdout": self.log, "stderr": self.log, "cwd": self.folder} | options
        return self.stack.enter_context(running(*command, **options))

    def start(self) -> None:
        raise NotImplementedError

    def environment(self, address: str | None = None) -> dict[str, str]:
        raise NotImplementedError

    def put(self, key: str, data: bytes) -> None:
        raise NotImplementedError

    def delete(self, key: str) -> None:
        raise NotImplementedError

    def upload(self, folder: Path, name: str) -> str:
        """Copies a folder to the store, and returns its URL."""
        files = [f for f in folder.rglob("*") if f.is_file() and f.suffix != ".crc"]
        with ThreadPoolExecutor(8) as pool:
            list(
                pool.map(
                    lambda f: self.put(f"{name}/{f.relative_to(folder)}", f.read_bytes()), files
                )
            )
        return f"{self.url}/{name}"


class S3(Store):
    """SeaweedFS. Anyone may read the bucket "public", and the user "stranger" nothing."""

    url = f"s3://{BUCKET}"

    def start(self) -> None:
        def user(name: str, *actions: str) -> dict[str, object]:
            keys = [{"accessKey": name, "secretKey": SECRET}]
            return {"name": name, "credentials": keys, "actions": actions}

        anyone = {"name": "anonymous", "actions": ["Read:public", "List:public"]}
        users = [
            user("owner", "Admin", "Read", "List", "Write"),
            user("stranger", "Read:none"),
            anyone,
        ]
        (self.folder / "users.json").write_text(json.dumps({"identities": users}))
        parts = [f"{p}.port{g}" for p in ("s3", "master", "volume", "filer") for g in ("", ".grpc")]
        ports = free_ports(len(parts))
        self.address = f"127.0.0.1:{ports[0]}"
        self.launch(
            *(TOOLS / "seaweedfs/bin/weed", "server", "-s3", "-ip=127.0.0.1", "-dir=."),
            *("-s3.config=users.json", "-s3.port.iceberg=0", "-master.telemetry=false"),
            *("-volume.max=64", "-master.volumeSizeLimitMB=1024", "-volume.minFreeSpace=0"),
            *(f"-{part}={port}" for part, port in zip(parts, ports, strict=True)),
        )
        self.fs = pyarrow.fs.S3FileSystem(
            access_key="owner",
            secret_key=SECRET,
            region="us-east-1",
            endpoint_override=f"http://{self.address}",
            allow_bucket_creation=True,
            allow_delayed_open=True,
        )
        eventually(lambda: self.fs.create_dir(BUCKET))
        eventually(lambda: self.put("ready", b"ready"))

    def environment(self, address: str | None = None) -> dict[str, str]:
        return {
            "AWS_ENDPOINT_URL": f"http://{address or self.address}",
            "AWS_ACCESS_KEY_ID": "owner",
            "AWS_SECRET_ACCESS_KEY": SECRET,
        }

    def put(self, key: str, data: bytes, bucket: str = BUCKET) -> None:
        with self.fs.open_output_stream(f"{bucket}/{key}", compression=None) as out:
            out.write(data)

    def delete(self, key: str) -> None:
        self.fs.delete_file(f"{BUCKET}/{key}")


class GCS(Store):
    """fake-gcs-server, which takes no credentials."""

    url = f"gs://{BUCKET}"

    def start(self) -> None:
        (port,) = free_ports(1)
        self.address = f"127.0.0.1:{port}"
        (self.folder / "data" / BUCKET).mkdir(parents=True)
        self.launch(
            *(TOOLS / "gcs/fake-gcs-server", "-scheme=http", "-host=127.0.0.1", f"-port={port}"),
            *("-backend=memory", "-data=data", f"-public-host={self.address}"),
        )
        eventually(lambda: self.put("ready", b"ready"))

    def environment(self, address: str | None = None) -> dict[str, str]:
        return {"STORAGE_EMULATOR_HOST": address or self.address}

    def put(self, key: str, data: bytes) -> None:
        query = urllib.parse.urlencode({"uploadType": "media", "name": key})
        request = urllib.request.Request(
            f"http://{self.address}/upload/storage/v1/b/{BUCKET}/o?{query}",
            data,
            {"Content-Type": "application/octet-stream"},
        )
        urllib.request.urlopen(request).close()

    def delete(self, key: str) -> None:
        name = urllib.parse.quote(key, safe="")
        fetch(f"http://{self.address}/storage/v1/b/{BUCKET}/o/{name}", method="DELETE")


class Azure(Store):
    """Azurite, with the one account "owner"."""

    url = f"abfss://{BUCKET}@owner.dfs.core.windows.net"

    def start(self) -> None:
        (port,) = free_ports(1)
        self.address = f"127.0.0.1:{port}"
        self.launch(
            *(TOOLS / "azurite/node_modules/.bin/azurite-blob", "--blobHost", "127.0.0.1"),
            *("--blobPort", port, "--inMemoryPersistence", "--disableTelemetry", "--silent"),
            "--skipApiVersionCheck",
            env=os.environ | {"AZURITE_ACCOUNTS": f"owner:{SECRET}"},
        )
        self.connection_string = (
            f"DefaultEndpointsProtocol=http;AccountName=owner;AccountKey={SECRET};"
            f"BlobEndpoint=http://{self.address}/owner"
        )
        self.service = BlobServiceClient.from_connection_string(
            self.connection_string, retry_total=0
        )
        eventually(lambda: self.service.create_container(BUCKET))

    def environment(self, address: str | None = None) -> dict[str, str]:
        return {
            "AZURE_STORAGE_ACCOUNT": "owner",
            "AZURE_STORAGE_KEY": SECRET,
            "AZURE_STORAGE_DOMAIN": address or self.address,
            "AZURE_STORAGE_PROTOCOL": "http",
            "AZURE_STORAGE_IS_LOCAL_EMULATOR": "true",
        }

    def put(self, key: str, data: bytes) -> None:
        self.service.get_blob_client(BUCKET, key).upload_blob(data, overwrite=True)

    def delete(self, key: str) -> None:
        self.service.get_blob_client(BUCKET, key).delete_blob()


class HDFS(Store):
    """Hadoop's minicluster, as the highly available name service "lake"."""

    url = f"hdfs://{BUCKET}"

    def start(self) -> None:
        jars = [*(TOOLS / "hadoop").iterdir(), Path(pyspark.__file__).parent / "jars/*"]
        self.cluster = self.launch(
            *(
                "java",
                "-XX:TieredStopAtLevel=1",
                "-Duser.name=owner",
                "-cp",
                ":".join(map(str, jars)),
            ),
            *(Path(__file__).with_name("Cluster.java"), self.folder / "data"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"HADOOP_USER_NAME": "owner", "LC_ALL": "C.UTF-8"},
        )
        standby, self.address = self.answer().split()
        settings = {
            "fs.defaultFS": self.url,
            "dfs.nameservices": BUCKET,
            f"dfs.ha.namenodes.{BUCKET}": "a,b",
            f"dfs.namenode.rpc-address.{BUCKET}.a": standby,
            f"dfs.namenode.rpc-address.{BUCKET}.b": self.address,
        }
        lines = (
            f"<property><name>{k}</name><value>{v}</value></property>" for k, v in settings.items()
        )
        (self.folder / "hdfs-site.xml").write_text(
            f"<configuration>{''.join(lines)}</configuration>"
        )

    def answer(self) -> str:
        assert self.cluster.stdout
        line = self.cluster.stdout.readline()
        assert line, (self.folder / "log").read_text()[-4000:]
        return line

    def command(self, *words: object) -> None:
        print(*words, sep="\t", file=self.cluster.stdin, flush=True)
        self.answer()

    def environment(self, address: str | None = None) -> dict[str, str]:
        return {"HADOOP_CONF_DIR": str(self.folder), "HADOOP_USER_NAME": "owner"}

    def upload(self, folder: Path, name: str) -> str:
        self.command("put", folder, f"/{name}")
        return f"{self.url}/{name}"


class Proxy:
    """Takes the flags of proxy/main.go."""

    def __init__(self, store: Store, *flags: str) -> None:
        self.store, self.flags, self.stack = store, flags, ExitStack()

    def __enter__(self) -> "Proxy":
        command = (TOOLS / "proxy", "-to", self.store.address, *self.flags)
        process = self.stack.enter_context(running(*command, stdout=subprocess.PIPE))
        assert process.stdout
        self.address = process.stdout.readline().strip()
        self.environment = self.store.environment(self.address)
        return self

    def __exit__(self, *_: object) -> None:
        self.stack.close()

    def counts(self) -> dict[str, int]:
        return dict(json.loads(fetch(f"http://{self.address}/_counts")))

    def release(self) -> None:
        fetch(f"http://{self.address}/_release")
