# One image for every service and command. From the project's folder:
#   docker build --file deploy/Dockerfile --tag tenthousand:0.1.0 .

FROM python:3.11.13-slim-bookworm AS build
RUN pip install --no-cache-dir uv==0.13.15
ENV UV_PROJECT_ENVIRONMENT=/opt/tenk UV_PYTHON_DOWNLOADS=never UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1
WORKDIR /src
# The packages come first, so that a change to the source does not fetch them again.
COPY pyproject.toml README.md LICENSE ./
RUN uv sync --no-dev --no-install-project
COPY shared shared
COPY services services
COPY tools/tenthousand_cli tools/tenthousand_cli
RUN uv sync --no-dev --no-editable

FROM python:3.11.13-slim-bookworm
RUN groupadd --gid 10000 tenk \
    && useradd --uid 10000 --gid 10000 --create-home --home-dir /var/lib/tenk tenk
COPY --from=build /opt/tenk /opt/tenk
ENV PATH=/opt/tenk/bin:$PATH TENK_HOST=0.0.0.0 TENK_METRICS_HOST=0.0.0.0 TENK_METRICS_PORT=10010
# The user is numeric, so that Kubernetes can verify runAsNonRoot.
USER 10000:10000
WORKDIR /var/lib/tenk
EXPOSE 10000 10010
ENTRYPOINT ["tenk"]
CMD ["--help"]
