# Sourced by the other scripts. `run NAME OPTIONS…` evaluates, and writes reports/tables/NAME.md.
set -euo pipefail

saved="$WORKBENCH_HOME/evaluations"

run() {
    local name=$1
    shift
    workbench evaluate "$@" --jobs "${JOBS:-1}" --save "$saved/$name" --force --format markdown \
        > "$saved-$name.md"
    mv "$saved-$name.md" "reports/tables/$name.md"
}
