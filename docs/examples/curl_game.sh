#!/bin/sh
# A whole game between two guests, with only sh and curl 7.76 or later.
set -eu
URL=${TENK_URL:-http://127.0.0.1:10000}

# post TOKEN PATH BODY leaves its answer in $answer, and stops the script at a refusal.
post() {
    answer=$(curl -sS --fail-with-body "$URL/v1/$2" ${1:+-H "Authorization: Bearer $1"} -d "$3") ||
        { echo "$answer" >&2; exit 1; }
}

# A real program would parse the JSON. These cut a value out, by the first or last use of its name.
cut_out() {
    case $1 in
        \[*) echo "${1%%]*}]" ;;
        \"*) rest=${1#\"} && echo "${rest%%\"*}" ;;
        *) echo "${1%%[,\}]*}" ;;
    esac
}
first() { cut_out "${2#*\""$1"\":}"; }
last() { cut_out "${2##*\""$1"\":}"; }

post "" guests '{"name": "Ana"}'
ana=$(first token "$answer")
post "" guests '{"name": "Bo"}'
bo=$(first token "$answer")

post "$ana" tables '{"preset": "classic", "rules": {"target": 2000, "opening": 0}}'
table=$(first id "$answer")
echo "Table $table, with the code $(first code "$answer")"

commands=tables/$table/commands
post "$bo" "$commands" '{"type": "join"}'
post "$ana" "$commands" '{"type": "start"}'
post "$ana" "$commands" '{"type": "ready"}'
post "$bo" "$commands" '{"type": "ready"}'

while [ "$(last phase "$answer")" = playing ]; do
    turn=${answer##*\"turn\":}
    case $(first seat "$turn") in
        0) name=Ana token=$ana ;;
        1) name=Bo token=$bo ;;
    esac

    # The last of the turn's `keeps` is all that scores. Before its first roll there are none.
    dice=$(first dice "$turn") keep=$(last dice "$turn") move=roll
    if [ "$dice" != "[]" ]; then
        at_stake=$(($(first at_stake "$turn") + $(last points "$turn")))
        if [ "$at_stake" -ge 300 ] && [ "$(last can_bank "$turn")" = true ]; then move=bank; fi
        echo "$name keeps $keep of $dice for $at_stake, and ${move}s"
    fi

    decision=$(first decision "$turn")
    post "$token" "$commands" "{\"type\": \"$move\", \"decision\": $decision, \"keep\": $keep}"
    case $answer in *'"type":"farkled"'*) echo "$name farkles" ;; esac
done

echo "Totals $(first totals "$answer"), won by seat $(first winners "$answer")"
