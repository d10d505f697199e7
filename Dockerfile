FROM python:3.12-slim

RUN useradd --create-home --uid 1000 datamill && install -d -o datamill -m 700 /data
COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source && rm -r /source

USER datamill
WORKDIR /data
ENV DATAMILL_HOME=/data
ENTRYPOINT ["datamill"]
CMD ["web", "--host", "0.0.0.0"]
