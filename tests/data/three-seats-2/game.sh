#!/bin/sh
# The winner of three seats is the one with the most nodes plus a die of 20 sides.
while read -r line; do
  id=${line#*:}; seed=${id#*:}; seed=${seed%%,*}; rest=${line#*\"seats\"}; roll=$seed; best=-1
  for scores in 1,0,0 0,1,0 0,0,1; do
    rest=${rest#*\"nodes\":}; points=$((${rest%%,*} + roll % 20)); roll=$((roll / 20))
    if [ $points -gt $best ]; then best=$points; result=$scores; fi
  done
  echo "{\"id\":${id%%,*},\"scores\":[$result],\"moves\":\"$seed $result\"}"
done
