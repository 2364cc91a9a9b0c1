#!/usr/bin/env bash
# Resolves Apache Kafka's jars with Maven, once, and prints their folder: fetch-kafka.sh [VERSION]
# The version defaults to $KAFKA_VERSION, then 4.2.1. `logins` gives the login plugins of Strimzi and
# Amazon instead. Several copies may run at the same time.
set -euo pipefail

version=${1:-${KAFKA_VERSION:-4.2.1}}
if [[ ! $version =~ ^([0-9]+\.[0-9]+\.[0-9]+|logins)$ ]]; then
  echo "'$version' is not a Kafka version. The tests are run on 3.9.1, 4.2.1 and 4.4.0." >&2
  exit 2
fi
cache=${LAGWATCH_CACHE:-$(cd "$(dirname "$0")/.." && pwd)/.cache}
libs=$cache/kafka-$version

dependency() {
  echo "<dependency><groupId>$1</groupId><artifactId>$2</artifactId><version>$3</version></dependency>"
}

dependencies() {
  if [[ $version == logins ]]; then
    dependency io.strimzi kafka-oauth-client 0.17.1
    dependency software.amazon.msk aws-msk-iam-auth 2.3.5
    return
  fi
  dependency org.apache.kafka kafka_2.13 "$version"
  dependency org.apache.kafka kafka-tools "$version"
  dependency org.apache.kafka kafka-streams "$version"
  dependency org.slf4j slf4j-simple 1.7.36
}

fetch() {
  local work=$libs.partial
  rm -rf "$work"
  mkdir "$work"
  cat >"$work/pom.xml" <<POM
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>lagwatch</groupId><artifactId>test-kafka</artifactId><version>0</version>
  <dependencies>
    $(dependencies)
  </dependencies>
</project>
POM
  echo "Fetching ${libs##*/} with Maven." >&2
  mvn --batch-mode --quiet --file "$work/pom.xml" dependency:copy-dependencies \
    -DincludeScope=runtime -DoutputDirectory="$work/libs" >&2
  # Of several logging bindings slf4j would pick any, and only slf4j-simple needs no config.
  rm -f "$work"/libs/{log4j-slf4j*,slf4j-reload4j*,slf4j-log4j12*}.jar
  mv "$work/libs" "$libs"
  rm -rf "$work"
}

if [[ ! -d $libs ]]; then
  if ! command -v mvn >/dev/null; then
    echo "Kafka's jars come from Maven: install it (on Debian: apt-get install maven)." >&2
    exit 1
  fi
  mkdir -p "$cache"
  exec 9>"$cache/kafka.lock"
  flock 9
  [[ -d $libs ]] || fetch
fi
echo "$libs"
