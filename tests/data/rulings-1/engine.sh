#!/bin/sh
# A UCI engine that pushes pawns, and always reports an even score.
while read -r word rest; do
  case $word in
    uci) echo uciok ;;
    isready) echo readyok ;;
    position) field=$(($(echo "$rest" | wc -w) - 1)) ;;
    go)
      echo "info score cp 0"
      echo "bestmove $(echo a2a3 a7a6 b2b3 b7b6 c2c3 c7c6 | cut -d ' ' -f $((field > 0 ? field : 1)))"
      ;;
  esac
done
