"""What `deploy/` says, as data."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

PROJECT = Path(__file__).parents[2]
DEPLOY = PROJECT / "deploy"
DOCKERFILE = (DEPLOY / "Dockerfile").read_text()
COMPOSE = yaml.safe_load((DEPLOY / "compose.yaml").read_text())
KUSTOMIZATION = yaml.safe_load((DEPLOY / "kustomization.yaml").read_text())
MANIFESTS = [
    manifest
    for resource in KUSTOMIZATION["resources"]
    for manifest in yaml.safe_load_all((DEPLOY / resource).read_text())
]
PODS = {
    manifest["metadata"]["name"]: manifest["spec"]["template"]
    for manifest in MANIFESTS
    if "template" in manifest.get("spec", {})
}
CONTAINERS = {name: pod["spec"]["containers"][0] for name, pod in PODS.items()}
IMAGE_SETTINGS = dict(re.findall(r"(TENK_\w+)=(\S+)", DOCKERFILE))
MONITORING = DEPLOY / "monitoring"
ALERTS = yaml.safe_load((MONITORING / "alerts.yaml").read_text())["groups"][0]["rules"]
ADDRESSES = ("10.0.0.1", "10.0.0.2", "10.0.0.3")
# NATS takes such a password for a number, unless it is quoted.
PASSWORD = "12e4567890abcdef"


def copy_of_deploy(folder):
    """Without the files that an operator may have added to this checkout."""
    added = shutil.ignore_patterns("secrets", ".env", "*.solved")
    return shutil.copytree(DEPLOY, folder / "deploy", ignore=added)


def attempt(*command, **environment):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"
    return subprocess.run(
        command, env={"PATH": path, **environment}, capture_output=True, text=True, check=False
    )


def run(*command, **environment):
    done = attempt(*command, **environment)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def read_variables(text):
    return dict(word.split("=", 1) for word in shlex.split(text))


def configure_machine(folder, address, public_url="https://dice.example", **others):
    """Gives the variables in each file that `configure.sh` wrote."""
    run(
        DEPLOY / "machines/configure.sh",
        *(folder, address, *ADDRESSES),
        TENK_DATABASE_URL="postgresql://tenk@db/tenk?sslmode=require&application_name=tenk",
        TENK_PUBLIC_URL=public_url,
        NATS_PASSWORD=PASSWORD,
        ROUTE_PASSWORD=PASSWORD,
        **others,
    )
    return {path.stem: read_variables(path.read_text()) for path in folder.glob("*.env")}
