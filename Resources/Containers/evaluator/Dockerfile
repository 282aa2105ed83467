# The evaluation container for grand-challenge.org. Build it from the top of the checkout:
#   docker build -f Resources/Containers/evaluator/Dockerfile --build-arg PROTOCOL=promise12 -t evaluator .
ARG BASE=docker.io/library/python:3.12-slim
FROM --platform=linux/amd64 ${BASE}
COPY pyproject.toml README.md LICENSE /source/
COPY ChallengeEvalLib /source/ChallengeEvalLib
RUN python3 -m pip install --no-cache-dir /source
ARG PROTOCOL=labels
ENV PROTOCOL=${PROTOCOL} PYTHONUNBUFFERED=1
# The platform refuses an image that runs as root.
RUN echo "evaluator:x:1000:1000::/tmp:/bin/sh" >> /etc/passwd && echo "evaluator:x:1000:" >> /etc/group
USER evaluator
ENTRYPOINT ["/bin/sh", "-c", "exec python3 -m ChallengeEvalLib grand-challenge --protocol \"$PROTOCOL\" \"$@\"", "sh"]
