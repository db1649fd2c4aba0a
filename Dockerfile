FROM python:3.11.14-slim-bookworm AS build
WORKDIR /src
COPY . .
# Wheels only, since this image has no compiler.
RUN python -m venv --without-pip /opt/aia/venv \
 && python -m pip --python /opt/aia/venv/bin/python install --quiet --no-cache-dir --no-compile \
    --only-binary :all: --constraint constraints.txt .
RUN cd /opt/aia/venv/lib/python*/site-packages \
 && find pandas scipy statsmodels -type d -name tests -prune -exec rm -r {} +
# Containers have a read-only root, so they could not keep bytecode. No service loads these two.
RUN /opt/aia/venv/bin/python -m compileall -q -j 0 -x '/(pandas|statsmodels)/' /opt/aia/venv/lib
RUN /opt/aia/venv/bin/python -c "from pathlib import Path; \
from aia_shared.framework import framework_folder; from aia_shared.screen import fetch_encoder; \
fetch_encoder(framework_folder('caliber') / 'screen', Path('/opt/aia/encoder'))"

FROM python:3.11.14-slim-bookworm
LABEL org.opencontainers.image.title="AïA Safety Builder" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /opt/aia /opt/aia
ENV PATH=/opt/aia/venv/bin:$PATH \
    HOME=/tmp \
    AIA_HOST=0.0.0.0 \
    AIA_MODEL_DIR=/opt/aia/encoder
USER 10001:10001
WORKDIR /tmp
EXPOSE 8000 8080
ENTRYPOINT ["aia"]
CMD ["--help"]
