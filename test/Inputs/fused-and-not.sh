# fused-and-not.sh COMMAND...: runs a command of tuff-run with and without --no-fuse.
# Both runs must end with one status. The fused run's output is passed on.
unfused=$("$@" --no-fuse 2>&1)
expected=$?
"$@"
status=$?
[ "$status" -eq "$expected" ] && exit "$status"
printf 'with --no-fuse, exit status %s and this output:\n%s\n' "$expected" "$unfused" >&2
exit 99
