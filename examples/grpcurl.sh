#!/usr/bin/env bash
# Scores a pair with grpcurl, which learns the API by reflection.
# Usage: grpcurl.sh HOST:PORT CA_FILE TOKEN_FILE
set -euo pipefail

# Through the environment, so that the token does not show in the list of processes.
TOKEN=$(cat "$3")
export TOKEN

grpcurl -cacert "$2" -expand-headers -H 'authorization: Bearer ${TOKEN}' -d @ \
  "$1" lexshift.v1.LexshiftService/ScorePairs <<'JSON'
{
  "pairs": [{
    "first": {"text": "We sat on the bank.", "start": 14, "end": 18},
    "second": {"text": "The 😀 bank closed.", "start": 6, "end": 10}
  }]
}
JSON
