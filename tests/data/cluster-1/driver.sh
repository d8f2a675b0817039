#!/bin/sh
# The rung named `high` wins every game.
while read -r line; do
  id=${line#*:}
  case $line in *'"first":{"name":"high"'*) winner=first ;; *) winner=second ;; esac
  printf '{"id":%s,"winner":"%s","moves":"m%s"}\n' "${id%%,*}" "$winner" "${id%%,*}"
done
