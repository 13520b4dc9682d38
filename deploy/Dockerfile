# From the repository's root: docker build -f deploy/Dockerfile -t replyline .
FROM python:3.13-slim

COPY requirements.lock /source/
RUN pip install --no-cache-dir -r /source/requirements.lock
COPY pyproject.toml README.md /source/
COPY agents /source/agents
COPY channels /source/channels
COPY gateway /source/gateway
COPY templates /source/templates
RUN pip install --no-cache-dir --no-deps /source && useradd --uid 1000 replyline

USER replyline
WORKDIR /project
EXPOSE 8080
HEALTHCHECK CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8080/readyz')"]
ENTRYPOINT ["replyline"]
CMD ["serve"]
