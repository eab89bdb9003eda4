"""Apache Spark for tests: the Thrift server that comes with pyspark, on loopback, alone or on a master and a worker."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path

from tests.support.ports import HOST, free_port, wait_for

# For many small queries on few cores: each would otherwise compile a class, and write a file for each of 200 tasks.
SETTINGS = {
    "spark.ui.enabled": "false",
    "spark.driver.host": HOST,
    "spark.sql.catalogImplementation": "in-memory",
    "spark.sql.shuffle.partitions": 1,
    "spark.sql.leafNodeDefaultParallelism": 1,
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.maxPlanStringLength": 1000,
    "spark.log.level": "ERROR",
}
JVM_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256M -XX:+UseSerialGC"


def connect(port, **settings):
    from pyhive import hive

    return hive.connect(host=HOST, port=port, username="test", auth="NOSASL", configuration=settings)


@contextmanager
def spark_server(*, has_worker=False) -> Iterator[int]:
    """Run a server for the length of the block, and give its port."""
    with tempfile.TemporaryDirectory(prefix="preflight-spark-") as name, ExitStack() as stack:
        folder, port, master = Path(name), free_port(), "local[2]"
        if has_worker:
            master_port = free_port()
            master, where = f"spark://{HOST}:{master_port}", ("--host", HOST, "--webui-port", 0)
            stack.enter_context(_java(folder, master_port, "deploy.master.Master", *where, "--port", master_port))
            worker = "deploy.worker.Worker", *where, "--port", (own := free_port()), "--work-dir", folder / "work"
            stack.enter_context(_java(folder, own, *worker, master))
        settings = SETTINGS | {
            "spark.sql.warehouse.dir": folder / "tables",
            "spark.executor.extraJavaOptions": JVM_OPTIONS,
            "spark.hadoop.hive.server2.authentication": "NOSASL",
            "spark.hadoop.hive.server2.enable.doAs": "false",
            "spark.hadoop.hive.server2.logging.operation.enabled": "false",
            "spark.hadoop.hive.server2.thrift.bind.host": HOST,
            "spark.hadoop.hive.server2.thrift.port": port,
            "spark.hadoop.hive.exec.scratchdir": folder / "scratch",
        }
        options = ["--master", master, "--driver-memory", "3g", "--driver-java-options", JVM_OPTIONS]
        options += [f"--conf={key}={value}" for key, value in settings.items()]
        server = "--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2", "spark-internal"
        stack.enter_context(_java(folder, port, "deploy.SparkSubmit", *options, *server))
        yield port


@contextmanager
def _java(folder: Path, port: int, main: str, *arguments) -> Iterator[None]:
    home = Path(find_spec("pyspark").origin).parent
    environment = {
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": HOST,
        "SPARK_LOCAL_DIRS": str(folder),
        "SPARK_DAEMON_JAVA_OPTS": f"{JVM_OPTIONS} -Dspark.master.rest.enabled=false",
        "PYSPARK_PYTHON": sys.executable,
    }
    command = [home / "bin" / "spark-class", f"org.apache.spark.{main}", *map(str, arguments)]
    with (folder / f"{main}.log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, env=os.environ | environment, stdout=log, stderr=log)
    try:
        wait_for(port, process, Path(log.name))
        yield
    finally:
        process.terminate()  # a worker then stops its executors
        process.wait()
