#!/usr/bin/env bats
# Against SuperBench's catalogue and its own configs. SHARED names the folder that holds them.
load ../e2e/helpers

@test "our benchmarks take all of SuperBench's parameters" {
    "$SHARED/tools/check-catalogue" "$BUILD/assay" "$(assay benchmark list -o tsv | paste -sd'|')"
}

@test "SuperBench's shipped configs load" {
    for config in "$SHARED"/corpus/superbench-run/config/*.yaml; do
        if [[ $config == *ndv5* ]]; then
            run -2 assay run -c "$config" --dry-run
            printed azure_ndv5.yaml:95
        else
            assay run -c "$config" --dry-run -C 'superbench.enable=[kernel-launch, mem-bw]'
        fi
    done
}
