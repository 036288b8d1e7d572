# exits.sh STATUS COMMAND...: succeeds if the command ends with that status.
expected=$1
shift
"$@"
status=$?
[ "$status" -eq "$expected" ] && exit 0
echo "expected exit status $expected, but got $status" >&2
exit 1
