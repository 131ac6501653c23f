def mean: add / length;
def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
def variation: mean as $mean | (map(pow(. - $mean; 2)) | add / ([length - 1, 1] | max) | sqrt) / $mean;
def figure: if . >= 1000 then round else (. * 100 | round) / 100 end;
def percent: "\(. * 100 | figure)%";
def row: "| \(map(tostring) | join(" | ")) |";

# Of assay's seconds and value, then the peer's, in turns.
def pair_row($title):
    [range(4) as $first | [.[range($first; length; 4)]] | median]
    | [$title, (.[1, 3] | figure), (.[1] / .[3] | percent), (.[0, 2] | figure)] | row;

# Of results.json files: the long run's, then the usual ones'. The long run's spread is the range
# of the medians of its twenty parts.
def accuracy_row:
    map(.[0]) | .[0] as $long | .[1:] as $short
    | [$long.raw_data | to_entries[] | .key as $key | .value[0] as $samples
       | $long.result[$key][0] as $value | [$short[].result[$key][0]] as $values
       | ($samples | (length / 20 | ceil) as $part | [range(0; length; $part) as $i | .[$i:$i + $part] | median]) as $parts
       | {variation: ($values | variation), distances: ($values | map(. / $value - 1 | fabs)),
          inside: ($values | map((. / $value - 1 | fabs) <= 0.01 or (. >= ($parts | min) and . <= ($parts | max))))}]
    | [.[].distances[]] as $distances
    | [$long.name, length, (map(.variation) | max | percent), ($distances | max | percent),
       "\($distances | map(select(. <= 0.01)) | length) of \($distances | length)",
       "\([.[].inside[] | select(.)] | length) of \($distances | length)"] | row;
