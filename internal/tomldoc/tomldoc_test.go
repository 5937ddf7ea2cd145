package tomldoc

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/airgap-tools/airgap/internal/proptest"
)

func parse(t rapid.TB, content string) *Document {
	t.Helper()
	doc, err := Parse(content)
	if err != nil {
		t.Fatalf("%q: %v", content, err)
	}
	return doc
}

func TestStringsKnowTheirPlace(t *testing.T) {
	const content = `# é
a = 'one'
[t."x.y"]
b.c = ["two", {d = """
three"""}]
[[r]]
e = "\u0066our"
n = 5
z = ''`
	var got []string
	for _, s := range parse(t, content).Strings() {
		got = append(got, fmt.Sprintf("%d %s %s %s", s.Line, Key(s.Path...), s.Value, content[s.Start:s.End]))
	}
	want := []string{
		"2 a one one",
		`4 t."x.y".b.c two two`,
		`5 t."x.y".b.c.d three three`,
		`7 r.e four \u0066our`,
		"9 r.z  ",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	tooDeep := "a = " + strings.Repeat("[", 1_000_000)
	for content, line := range map[string]int{
		"a = 1\nb = \n":     2,
		"[a]\nx = 1\n[a]\n": 3,
		"a = 1\n\na = 2":    3,
		"\n[a":              2,
		"a = \"x\nb":        1,
		tooDeep:             1,
	} {
		_, err := Parse(content)
		if failure, ok := errors.AsType[*Error](err); !ok || failure.Line != line {
			t.Errorf("%.40q: got %v, want line %d", content, err, line)
		}
	}
}

func TestSet(t *testing.T) {
	for name, test := range map[string]struct{ before, after string }{
		"double quotes": {
			before: "[a.b]\nk = \"old\" # why\n",
			after:  "[a.b]\nk = \"new\" # why\n",
		},
		"single quotes": {
			before: "['a'.b]\nk='old'",
			after:  "['a'.b]\nk='new'",
		},
		"another type": {
			before: "[a.b]\nk = [\n1]\n",
			after:  "[a.b]\nk = \"new\"\n",
		},
		"same value": {
			before: "a.b.k = \"n\\u0065w\"",
			after:  "a.b.k = \"n\\u0065w\"",
		},
		"after last key": {
			before: "[a.b]\n\tx = [\n1,\n] # c\n\n# next\n[c]\n",
			after:  "[a.b]\n\tx = [\n1,\n] # c\n\tk = \"new\"\n\n# next\n[c]\n",
		},
		"empty table": {
			before: "[z]\n  x = 1\n  [a.b]\n  [a.b.c]\n",
			after:  "[z]\n  x = 1\n  [a.b]\n    k = \"new\"\n  [a.b.c]\n",
		},
		"by its comment": {
			before: "[a.b]\n# k = \"old\"\n\nx = 1\n",
			after:  "[a.b]\n# k = \"old\"\nk = \"new\"\n\nx = 1\n",
		},
		"comment in string": {
			before: "[a.b]\nx = \"\"\"\n# k = 1\n\"\"\"\n",
			after:  "[a.b]\nx = \"\"\"\n# k = 1\n\"\"\"\nk = \"new\"\n",
		},
		"new table": {
			before: "[c]\nx = 1\n",
			after:  "[c]\nx = 1\n\n[a.b]\nk = \"new\"\n",
		},
		"only a sub-table": {
			before: "[a.b.c]\nx = 'y'\n",
			after:  "[a.b.c]\nx = 'y'\n\n[a.b]\nk = 'new'\n",
		},
		"empty text": {
			before: "",
			after:  "[a.b]\nk = \"new\"\n",
		},
		"CRLF": {
			before: "[a.b]\r\nx = 1\r\n",
			after:  "[a.b]\r\nx = 1\r\nk = \"new\"\r\n",
		},
		"no final newline": {
			before: "[a.b] # c",
			after:  "[a.b] # c\nk = \"new\"",
		},
		"dotted": {
			before: "[a]\nb.x = 1\ny = 2\n",
			after:  "[a]\nb.x = 1\nb.k = \"new\"\ny = 2\n",
		},
		"dotted deeper": {
			before: "a.b.c.x = 1\n",
			after:  "a.b.c.x = 1\na.b.k = \"new\"\n",
		},
		"dotted above": {
			before: "a.x = 1\n",
			after:  "a.x = 1\n\n[a.b]\nk = \"new\"\n",
		},
		"inline": {
			before: "a = { b = { x = {y = 1} }, z = 1 }\n",
			after:  "a = { b = { x = {y = 1}, k = \"new\" }, z = 1 }\n",
		},
		"inline and empty": {
			before: "a = {}\n",
			after:  "a = {b.k = \"new\"}\n",
		},
	} {
		got, err := parse(t, test.before).With([]string{"a", "b", "k"}, "new")
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got.Text() != test.after {
			t.Errorf("%s: got %q, want %q", name, got.Text(), test.after)
		}
	}
}

func TestTopLevelKeyGoesBeforeTables(t *testing.T) {
	got, err := parse(t, "[a]\nx = 1\n").With([]string{"version"}, 2)
	if err != nil || got.Text() != "version = 2\n[a]\nx = 1\n" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestSetRefusesWhatIsNoTable(t *testing.T) {
	for _, content := range []string{"\na = 1", "\n[[a]]\nx = 1", "\n[a.k]\nx = 1"} {
		_, err := parse(t, content).Set([]string{"a", "k"}, "v")
		if err == nil || !strings.HasPrefix(err.Error(), "line 2: cannot set a.k") {
			t.Errorf("%q: got %v", content, err)
		}
	}
}

func TestWithout(t *testing.T) {
	const (
		before = "[r]\nm.z = 1\nkeep = 1\n  [r.m.a]\n    e = [\n      'x',\n    ]\n[r.c]\n"
		after  = "[r]\n# m.z = 1\nkeep = 1\n  # [r.m.a]\n    # e = [\n      # 'x',\n    # ]\n[r.c]\n"
	)
	got, err := parse(t, before).Without("r", "m")
	if err != nil || got.Text() != after {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := parse(t, "r = {m = 1}").Without("r", "m"); err == nil {
		t.Error("a key in an inline table was reported as removed")
	}
}

func TestAnyTextStaysText(t *testing.T) {
	documents := []string{
		"",
		"[a]\nk = 'x'",
		`a = {k = "x"}`,
		"a.k = '''\nx'''",
		`a.k = """x"""`,
		"[a]\nz = 'y'\r\n",
	}
	proptest.Check(t, func(t *rapid.T) {
		before := rapid.SampledFrom(documents).Draw(t, "text")
		key := rapid.OneOf(rapid.Just("k"), rapid.String()).Draw(t, "key")
		value := rapid.String().Draw(t, "value")
		got, err := parse(t, before).With([]string{"a", key}, value)
		if err != nil || got.Get("a", key) != value {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}
