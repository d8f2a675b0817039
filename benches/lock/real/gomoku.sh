#!/bin/sh
# The built-in gomoku bot as an engine that searches $1 per cent of the nodes that it is given, as a
# faster build would in the same time.
while read -r line; do
  case $line in
    "INFO max_node "*)
      nodes=${line#INFO max_node }
      line="INFO max_node $((${nodes%%[!0-9]*} * $1 / 100))"
      ;;
  esac
  echo "$line"
done | rungs engine --game gomoku
