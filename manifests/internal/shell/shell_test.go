package shell_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/airgap-tools/airgap/manifests/internal/shell"
)

func TestCommands(t *testing.T) {
	// Each script gives its commands, with "|" between the arguments.
	for script, want := range map[string][]string{
		`sudo -u ops env A=1 timeout 5 get 'a b' c\ d "e\$"`:          {"get|a b|c d|e$"},
		"get a \\\r\n  b\r\nget c\r\n":                                {"get|a|b", "get|c"},
		`A="x y"; get $A "$A" ${B:-z} $C`:                             {"get|x|y|x y|z|${C}"},
		`: ${A:=x}; A+=y; get $A`:                                     {"get|xy"},
		`A=v1.2.3; get ${A#v} ${A%.*} ${A%%.*} ${A##*.}`:              {"get|1.2.3|v1.2|v1|3"},
		`A=$(date); get x$A`:                                          {"date", "get|x${A}"},
		`L=(a b); L+=(c); for x in "${L[@]}"; do get $x; done`:        {"get|a", "get|b", "get|c"},
		`if ask; then A=x; else A=y; fi; get $A`:                      {"ask", "get|x", "get|y"},
		`A=x; case $1 in -a) A=$2;; esac; get $A`:                     {"get|x"},
		`A=x; ask && A=$(date); get $A`:                               {"ask", "date", "get|x", "get|${A}"},
		`if ask; then A=a B=1; else A=b B=2; fi; get $A:$B`:           {"ask", "get|${A}:${B}"},
		`A=x; f() { local A=$1; shift; get $A "$@"; }; f a b; get $A`: {"get|a|b", "get|x"},
		`f() { get $1; f; }`:                                          {"get|${1}", "f"},
		`A=x; while read -r A; do get $A; done < list`:                {"get|${A}"},
		`A=x; ssh node "get $A"; bash -ec 'get y'`:                    {"get|x", "get|y"},
		`tini -- gosu 1000 chroot /host busybox get a`:                {"get|a"},
		`sh -c "nsenter -t 1 -m -- ash -c 'get a'"`:                   {"get|a"},
		`A='eval "$A"'; eval "$A"`:                                    {`eval|eval "$A"`},
		"{% if a %}\nget {{ b | default('c') }}\n{% endif %}":         {"get|{{ b | default('c') }}"},
	} {
		parsed, err := shell.Parse(script)
		if err != nil {
			t.Errorf("%s: %v", script, err)
			continue
		}
		var got []string
		for _, command := range parsed.Commands {
			var args []string
			for _, arg := range command.Args {
				args = append(args, arg.String())
			}
			got = append(got, strings.Join(args, "|"))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", script, diff)
		}
	}
}

func TestDocuments(t *testing.T) {
	for script, want := range map[string]string{
		"A=x\ncat <<END\n$A \\$A $B\nEND\n":          "x $A ${B}\n",
		"A=x\ncat <<'END'\n$A \\$A\nEND\n":           "$A \\$A\n",
		"cat <<-END\n\ta:\n\t  b: $B\n\tEND\n":       "a:\n  b: ${B}\n",
		"cat <<END\r\na: 1\r\nb: 2\r\nEND\r\nls\r\n": "a: 1\r\nb: 2\r\n",
	} {
		parsed, err := shell.Parse(script)
		if err != nil {
			t.Fatal(err)
		}
		if got := parsed.Commands[0].Input.Text().String(); got != want {
			t.Errorf("%q gives %q, want %q", script, got, want)
		}
	}
}

func TestLoopsWithinLoopsMeetALimit(t *testing.T) {
	script := strings.Repeat("for i in 1 2 3 4 5 6 7 8; do ", 12) + "get" + strings.Repeat("; done", 12)
	if _, err := shell.Parse(script); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got the error %v", err)
	}
}
