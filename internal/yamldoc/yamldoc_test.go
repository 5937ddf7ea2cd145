package yamldoc

import (
	"encoding/base64"
	"errors"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/text"
)

func edit(s string, change func(*Editor, *Node)) (string, error) {
	roots, err := Parse(s)
	if err != nil {
		return "", err
	}
	var e Editor
	change(&e, roots[len(roots)-1])
	edits, err := e.Edits()
	if err != nil {
		return "", err
	}
	return text.Apply(s, edits)
}

func expect(t *testing.T, cases map[string]string, change func(*Editor, *Node)) {
	t.Helper()
	for in, want := range cases {
		if got, err := edit(in, change); err != nil || got != want {
			t.Errorf("%q:\n got %q, %v\nwant %q", in, got, err, want)
		}
	}
}

func TestSpliceKeepsStyle(t *testing.T) {
	cases := map[string]string{`a: "\x6fld \u006fld"`: `a: "new \u006fld"`}
	// In each form, @ is where the word that changes stands.
	for _, form := range []string{
		"a: @ # c",
		"a: '@'",
		"a: 'it''s @'",
		`a: "\t\"é\\ @"`,
		"é: 1\r\na: &x !!str @\r\n",
		"{é: ü, a: @}",
		"a: >-\n  x\n\n  y @\n",
		"a: | # c\n\n    x\n     @\n",
		"a: x\n  @",
		"a: \"x\\\n  \\ @\"",
		"b: 1\n---\n---\na: @",
		`{"b": "\ud83d\ude00", "a": "\ud83d\ude00\/@"}`,
		"{\n\t\"a\" : \"@\"\n}",
		`{"b":1}{"a":"@"}`,
		"b: \"\u2028\"\na: @",
		"%YAML 1.1\n---\na: @",
		"b: 1\ra: @\r",
		"a:\n  &x\n  # c\n  @",
	} {
		cases[strings.Replace(form, "@", "old", 1)] = strings.Replace(form, "@", "new", 1)
	}
	expect(t, cases, func(e *Editor, root *Node) {
		at := strings.Index(root.Text("a"), "old")
		e.Splice(root.Get("a"), at, at+len("old"), "new")
	})
}

func TestTextStaysText(t *testing.T) {
	values := []string{"[::1]:5000/a", "a: b", "1.10", "true", "x #y", `"`, "'", "a,b", "l1\nl2\n", ""}
	inputs := []string{
		"a: x", "a: 'x'", `a: "x"`, "{a: x}", `{"a": 1}`, "a:\nb: 1", "a: ''", "a: |\n  x\n", "b: 1\n", "{b: 1}",
	}
	for _, value := range values {
		for _, in := range inputs {
			out, err := edit(in, func(e *Editor, root *Node) { e.Put(root, value, "a") })
			if err != nil {
				t.Errorf("%q in %q: %v", value, in, err)
				continue
			}
			var got struct{ A any }
			roots, _ := Parse(out)
			if err := roots[0].Decode(&got); err != nil {
				t.Fatal(err)
			}
			if emptyAsNull := value == "" && got.A == nil; got.A != value && !emptyAsNull {
				t.Errorf("%q in %q: wrote %q", value, in, out)
			}
		}
	}
}

func TestPut(t *testing.T) {
	expect(t, map[string]string{
		"a: 1 # c\n# end\n":      "a: 1 # c\nd:\n  k: v\nz: w\n# end\n",
		"a: 1\r\nd:\r\n    x: 1": "a: 1\r\nd:\r\n    x: 1\r\n    k: v\r\nz: w",
		"d: {}\n":                "d: {k: v}\nz: w\n",
		"d: # c\n":               "d: # c\n  k: v\nz: w\n",
		"d: null\n":              "d: {k: v}\nz: w\n",
		"d: {x: [1, ], }\n":      "d: {k: v, x: [1, ], }\nz: w\n",
		"a: 1\nb: |\n  x":        "a: 1\nd:\n  k: v\nz: w\nb: |\n  x",
		"{\n  \"a\": 1\n}":       "{\n  \"d\": {\"k\": \"v\"}, \"z\": \"w\",\n  \"a\": 1\n}",
		"b: &b {x: 1}\nd: *b\n":  "b: &b {k: v, x: 1}\nd: *b\nz: w\n",
		"d:\n  k: old\nz: 'old'": "d:\n  k: v\nz: 'w'",
		"b: &b {x: 1}\n<<: *b\n": "b: &b {x: 1}\n<<: *b\nd:\n  k: v\nz: w\n",
	}, func(e *Editor, root *Node) {
		e.Put(root, "v", "d", "k")
		e.Put(root, "w", "z")
	})
}

func TestAppend(t *testing.T) {
	expect(t, map[string]string{
		"l:\n- a: 1\nb: 2": "l:\n- a: 1\n- k: v\n- x\nb: 2",
		"l: [a]":           "l: [a, {k: v}, x]",
		"l: []":            "l: [{k: v}, x]",
		"l:\nb: 2":         "l:\n  - k: v\n  - x\nb: 2",
		"b: 2\n":           "b: 2\nl:\n  - k: v\n  - x\n",
	}, func(e *Editor, root *Node) {
		e.Append(root, map[string]string{"k": "v"}, "l")
		e.Append(root, "x", "l")
	})
}

func TestAppendWhereTheTextEnds(t *testing.T) {
	expect(t, map[string]string{
		"l:\n- a\n":           "l:\n- a\n- |\n  x\nm: v\n",
		"m: v\nl:\n- a":       "m: v\nl:\n- a\n- |\n  x\n",
		"m: v\nl:\n- |-\n  a": "m: v\nl:\n- |-\n  a\n- |\n  x\n",
		"m: v\nl:\n- |\n  a":  "m: v\nl:\n- |-\n  a\n- |\n  x\n",
	}, func(e *Editor, root *Node) {
		e.Put(root, "v", "m")
		if _, err := e.Edits(); err != nil {
			t.Error(err)
		}
		e.Append(root, "x\n", "l")
	})
}

func TestNestedEdits(t *testing.T) {
	expect(t, map[string]string{
		"a: |\n  b:\n    c: old\n":         "a: |\n  b:\n    c: new\n    d: e\n",
		"a: |\r\n  b:\r\n    c: old\r\n":   "a: |\r\n  b:\r\n    c: new\r\n    d: e\r\n",
		`a: "b:\n  c: old\n"`:              `a: "b:\n  c: new\n  d: e\n"`,
		`a: "{\"b\": {\"c\": \"old\"}}"`:   `a: "{\"b\": {\"d\": \"e\", \"c\": \"new\"}}"`,
		`a: '{"b": {"c": "old"}}' # after`: `a: '{"b": {"d": "e", "c": "new"}}' # after`,
	}, func(e *Editor, root *Node) {
		inner, _ := root.Get("a").Nested()
		e.Put(inner[0], "new", "b", "c")
		e.Put(inner[0], "e", "b", "d")
	})
	expect(t, map[string]string{"a: Yjogb2xk": "a: YjogbmV3"}, func(e *Editor, root *Node) {
		encode := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
		inner, _ := root.Get("a").Decoded("b: old", encode).Nested()
		e.Put(inner[0], "new", "b")
	})
}

func TestAliases(t *testing.T) {
	setImages := func(e *Editor, root *Node) {
		for key, value := range root.Entries() {
			if strings.HasPrefix(key.Value, "image") {
				e.Set(value, "new")
			}
		}
	}
	expect(t, map[string]string{
		"image: &x old\nimage2: *x": "image: &x new\nimage2: *x",
		"name: &x old\nimage: *x":   "name: &x old\nimage: new",
	}, setImages)
	_, err := edit("image: &x old\nname: *x", setImages)
	if err == nil || !strings.Contains(err.Error(), "line 2: this alias") {
		t.Errorf("got %v", err)
	}
}

func TestLines(t *testing.T) {
	roots, _ := Parse("x: 1\n---\na: |\n  b: 1\n  c: 2\n")
	inner, _ := roots[1].Get("a").Nested()
	if got := inner[0].Get("c").Line(); got != 5 {
		t.Errorf("got line %d", got)
	}
}

func TestErrors(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := '1'; i <= '9'; i++ {
		bomb += "a" + string(i) + ": &a" + string(i) + " [" + strings.Repeat("*a"+string(i-1)+", ", 9) + "]\n"
	}
	for in, want := range map[string]Error{
		"a: 1\n---\nb: 1\n\tc: 2":         {Line: 3},
		"a: 1\nb: *x":                     {Line: 2},
		"a: 1\nb: \x01":                   {Line: 2},
		"{\n\"a\": 1\n\"b\": 2}":          {Line: 3},
		"a: &a [*a]":                      {Line: 1, Limit: true},
		bomb:                              {Line: 7, Limit: true},
		strings.Repeat("[", 600):          {Line: 1, Limit: true},
		"a: " + strings.Repeat("[", 20e3): {Line: 1, Limit: true},
	} {
		_, err := Parse(in)
		got, ok := errors.AsType[*Error](err)
		if !ok {
			t.Fatalf("%.30q: got %v", in, err)
		}
		if got.Line != want.Line || got.Limit != want.Limit {
			t.Errorf("%.30q: got %v, want %+v", in, err, want)
		}
	}
}
