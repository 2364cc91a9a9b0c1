#!/usr/bin/env bash
# Fetches the client libraries of tests/real and builds its programs: build-real.sh FOLDER
set -euo pipefail

sources=$(cd "$(dirname "$0")/../tests/real" && pwd)
mkdir -p "$1/kafkajs"
out=$(cd "$1" && pwd)

if ! cmp -s "$sources/jvm/pom.xml" "$out/pom.xml"; then
  rm -rf "$out/libs"
  mvn --batch-mode --quiet --file "$sources/jvm/pom.xml" dependency:copy-dependencies \
    -DincludeScope=runtime -DoutputDirectory="$out/libs"
  cp "$sources/jvm/pom.xml" "$out"
fi
javac -proc:none -cp "$out/libs/*" -d "$out/classes" "$sources"/jvm/*.java

go build -C "$sources/sarama" -buildvcs=false -o "$out/sarama"

cp "$sources"/kafkajs/{main.js,package.json} "$out/kafkajs"
npm install --prefix "$out/kafkajs" --silent --no-package-lock --no-audit --no-fund --ignore-scripts
