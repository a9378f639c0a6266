"""The image, Compose, Kubernetes and systemd ask only for what the product has."""

import re
import shutil
import stat
import tomllib
from urllib.parse import urlsplit

import pytest

from tenthousand.runtime.probes import CHECKS_S
from tenthousand.runtime.settings import Settings, read_settings
from tenthousand_cli.main import app
from tests.deploy.files import (
    ADDRESSES,
    COMPOSE,
    CONTAINERS,
    DEPLOY,
    DOCKERFILE,
    IMAGE_SETTINGS,
    KUSTOMIZATION,
    MANIFESTS,
    PODS,
    PROJECT,
    attempt,
    configure_machine,
    read_variables,
    run,
)
from tests.support.http import http_client
from tests.support.stack import SERVICES

PYPROJECT = tomllib.loads((PROJECT / "pyproject.toml").read_text())
IMAGE = f"tenthousand:{PYPROJECT['project']['version']}"
PAGES = [PROJECT / f"docs/{name}.md" for name in ("deploying", "monitoring", "runbook")]
OPERATORS_OWN = shutil.ignore_patterns("secrets", ".env", "*.solved")


@pytest.fixture
def deploy(tmp_path):
    return shutil.copytree(DEPLOY, tmp_path / "deploy", ignore=OPERATORS_OWN)


def test_every_variable_is_a_setting(deploy):
    files = [*filter(lambda path: path.is_file(), deploy.rglob("*")), *PAGES]
    used = {name for file in files for name in re.findall(r"TENK_[A-Z_]+", file.read_text())}
    streams = {"TENK_EVENTS", "TENK_SEALED", "TENK_DAILY"}
    assert "TENK_STREAM_REPLICAS" in used
    assert used - streams - {f"TENK_{name.upper()}" for name in Settings.model_fields} == set()


def test_every_container_runs_a_real_command():
    ours = [each for each in COMPOSE["services"].values() if each["image"] == IMAGE]
    commands = [each["command"] for each in ours if "command" in each]
    commands += [each["args"] for each in CONTAINERS.values() if each["image"] == IMAGE]
    assert all(commands.count([name]) == 2 for name in (*SERVICES, "migrate"))
    for command in commands:
        assert app.parse_commands(command)[2] == [], command


def test_every_image_has_an_exact_version():
    images = {each["image"] for each in [*COMPOSE["services"].values(), *CONTAINERS.values()]}
    for image in images | set(re.findall(r"^FROM (\S+)", DOCKERFILE, re.M)):
        assert re.fullmatch(r"postgres:\d+\.\d+-alpine|.+:v?\d+\.\d+\.\d+(-[a-z-]+)?", image)
    (renamed,) = KUSTOMIZATION["images"]
    assert f"{renamed['name']}:{renamed['newTag']}" == IMAGE
    assert COMPOSE["services"]["nats-1"]["image"] == CONTAINERS["nats"]["image"]


def test_the_image_is_given_all_that_the_wheel_is_built_from():
    copies = re.findall(r"^COPY ([^-].*) \S+$", DOCKERFILE, re.M)
    copied = {source for sources in copies for source in sources.split()}
    assert copied == set(re.findall(r"^!(.+)", (PROJECT / ".dockerignore").read_text(), re.M))
    wheel = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]
    project = PYPROJECT["project"]
    for needed in (*wheel["packages"], project["readme"], *project["license-files"]):
        assert any((PROJECT / needed).is_relative_to(PROJECT / each) for each in copied), needed


def test_no_service_runs_as_root():
    assert re.findall(r"^USER (.+)", DOCKERFILE, re.M) == ["10000:10000"]
    assert not any("user" in each for each in COMPOSE["services"].values())
    assert all(pod["spec"]["securityContext"]["runAsNonRoot"] for pod in PODS.values())


def test_compose_has_no_default_password_and_can_be_given_new_ones():
    text = (DEPLOY / "compose.yaml").read_text()
    first, second = (read_variables(run(DEPLOY / "make-env.sh")) for _ in range(2))
    required = set(re.findall(r"\$\{(\w+):\?", text))
    assert required == set(re.findall(r"\$\{(\w+_PASSWORD)", text))
    assert required < set(first)
    assert not re.search(r"(PASSWORD|TOKEN):?-[^}]|://\w+:[^$\s]+@", text)
    passwords = {*first.values(), *second.values()}
    assert len(passwords) == 2 * len(first)
    assert all(re.fullmatch("[0-9a-f]{48}", password) for password in passwords)


def test_nothing_stops_compose_from_scaling_a_service():
    for name in SERVICES:
        assert not {"ports", "container_name", "hostname"} & set(COMPOSE["services"][name])


def test_compose_mounts_only_what_exists():
    volumes = [each for one in COMPOSE["services"].values() for each in one.get("volumes", [])]
    sources = {volume.partition(":")[0] for volume in volumes}
    files = {source for source in sources if source.startswith("./")}
    assert sources - files == set(COMPOSE["volumes"])
    assert [file for file in files if not (DEPLOY / file).exists()] == []


def test_each_selector_finds_the_pods_of_its_own_name():
    selecting = [each for each in MANIFESTS if "selector" in each.get("spec", {})]
    assert len(selecting) > len(PODS)
    for manifest in selecting:
        selector = manifest["spec"]["selector"]
        wanted = selector.get("matchLabels", selector).items()
        found = [name for name, pod in PODS.items() if wanted <= pod["metadata"]["labels"].items()]
        assert found == [manifest["metadata"]["name"]]


async def test_the_probes_ask_for_what_is_served(probe_ports):
    metrics_port = int(IMAGE_SETTINGS["TENK_METRICS_PORT"])
    async with http_client() as http:
        for service, port in probe_ports.items():
            container = CONTAINERS[service]
            numbers = {each["name"]: each["containerPort"] for each in container["ports"]}
            assert numbers.get("http", 10_000) == Settings.model_fields["port"].default
            assert container["readinessProbe"]["timeoutSeconds"] > CHECKS_S
            probes = [container[f"{kind}Probe"] for kind in ("startup", "liveness", "readiness")]
            asked = [(numbers[each["httpGet"]["port"]], each["httpGet"]["path"]) for each in probes]
            script = COMPOSE["services"][service]["healthcheck"]["test"][-1]
            url = urlsplit(re.search(r'http://[^"]+', script)[0])
            asked.append((url.port, url.path))

            assert {number for number, _ in asked} == {metrics_port}
            answers = [await http.get(f"http://127.0.0.1:{port}{path}") for _, path in asked]
            assert [each.text.strip() for each in answers] == ["alive", "alive", "ready", "ready"]


def test_the_secrets_are_those_that_kubernetes_reads_and_are_made_once(deploy):
    script, database = deploy / "kubernetes/make-secrets.sh", "postgresql://tenk@db/tenk"
    run(script, TENK_DATABASE_URL=database)

    generators = KUSTOMIZATION["secretGenerator"]
    files = {each["name"]: deploy / each.get("envs", each.get("files"))[0] for each in generators}
    made = {name: file.read_text() for name, file in files.items()}
    assert {stat.S_IMODE(file.stat().st_mode) for file in files.values()} == {0o600}
    variables = [each for container in CONTAINERS.values() for each in container.get("env", [])]
    keys = list(filter(None, (each.get("valueFrom", {}).get("secretKeyRef") for each in variables)))
    assert keys
    assert all(key["key"] in read_variables(made[key["name"]]) for key in keys)

    assert "left alone" in attempt(script, TENK_DATABASE_URL=database).stderr
    assert made == {name: file.read_text() for name, file in files.items()}


def test_a_machine_is_given_settings_that_its_services_accept(tmp_path, monkeypatch):
    files = configure_machine(tmp_path, ADDRESSES[1])
    units = "".join(unit.read_text() for unit in DEPLOY.glob("machines/*.service"))
    assert set(re.findall(r"/etc/tenk/(\w+)\.env", units)) == set(files) - {*SERVICES, "caddy"}
    assert {stat.S_IMODE(file.stat().st_mode) for file in tmp_path.glob("*.env")} == {0o600}

    ports = set()
    for service in SERVICES:
        for name, value in (files["tenk"] | files[service]).items():
            monkeypatch.setenv(name, value)
        settings = read_settings()
        ports.add(settings.metrics_port)
    assert len(ports - {settings.port}) == len(SERVICES)
    assert (settings.host, settings.stream_replicas) == (ADDRESSES[1], 3)
    assert tuple(urlsplit(url).hostname for url in settings.nats_servers()) == ADDRESSES


def test_a_machine_must_be_one_of_the_three(tmp_path):
    with pytest.raises(AssertionError, match=r"10\.0\.0\.9 is not one of"):
        configure_machine(tmp_path, "10.0.0.9")
    assert list(tmp_path.iterdir()) == []
