package logs

import (
	"slices"
	"strings"
	"testing"
)

func statementOf(raw string) *statement {
	s := &statement{raw: raw, line: 1}
	s.squeeze()
	return s
}

func read(t *testing.T, log string) []Symptom {
	t.Helper()
	symptoms, err := Read(strings.NewReader(log))
	if err != nil {
		t.Fatal(err)
	}
	return symptoms
}

func TestStatementsStartAtHeaders(t *testing.T) {
	log := "E0304 10:00:01 one\n  goes on\nMar 04 10:00:02 two Warning Failed three\n$ four"
	type part struct {
		line int
		raw  string
	}
	var got []part
	keep := func(s *statement) { got = append(got, part{s.line, s.raw}) }
	if err := eachStatement(strings.NewReader(log), keep); err != nil {
		t.Fatal(err)
	}
	want := []part{
		{1, "E0304 10:00:01 one\n  goes on\n"},
		{3, "Mar 04 10:00:02 two "},
		{3, "Warning Failed three\n"},
		{4, "$ four"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestSqueeze(t *testing.T) {
	for raw, want := range map[string]string{
		"Not \t Fou\n   nd":        "notfound",
		`image \\\"a\\\"\nfailed`:  `image"a"failed`,
		"&quot;a&quot; &amp; “b”":  `"a""b"`,
		"\x1b[31mred\x1b[0m `one`": "redone",
	} {
		if got := statementOf(raw).text; got != want {
			t.Errorf("%q: got %q, want %q", raw, got, want)
		}
	}
}

func TestNameAt(t *testing.T) {
	digest := strings.Repeat("a", digestLength)
	for raw, want := range map[string]string{
		`"quay.io/a/b:RC1": denied`:       "quay.io/a/b:RC1",
		"\"quay.io/a\n   pi:1\"":          "quay.io/api:1",
		`"quay.io/a/b:1`:                  "",
		"quay.io/a/b:1 not found":         "quay.io/a/b:1",
		"quay.io/a/b: denied":             "quay.io/a/b",
		"quay.io/a/\nb:1 not found":       "quay.io/a/b:1",
		"quay.io/a/b:\nv1.2: denied":      "quay.io/a/b:v1.2",
		"quay.io/a/b:1.\n2: denied":       "quay.io/a/b:1.2",
		"quay.io/a/b:1 failed: denied":    "quay.io/a/b:1",
		"quay.io/a/b:1.>":                 "",
		"a@sha256:aa " + digest[2:] + " ": "a@sha256:" + digest,
	} {
		if got, _ := statementOf(raw).nameAt(0); got != want {
			t.Errorf("%q: got %q, want %q", raw, got, want)
		}
	}
}

func TestRead(t *testing.T) {
	type outcome struct {
		cause       Cause
		image, host string
		sandbox     bool
	}
	tests := map[string]struct {
		log  string
		want []outcome
	}{
		"a successful pull": {log: `PullImage "quay.io/a/b:1" returns image reference`},
		"prose":             {log: "I tried to pull image by hand: connection refused"},
		"wrapped errors are one failure": {
			log:  `Failed to pull image "a:1": failed to resolve reference "docker.io/library/a:1": not found`,
			want: []outcome{{cause: Missing, image: "docker.io/library/a:1"}},
		},
		"two images are two failures": {
			log: `Error pulling image "quay.io/a:1": unauthorized Error pulling image "quay.io/b:1": i/o timeout`,
			want: []outcome{
				{cause: Refused, image: "quay.io/a:1"},
				{cause: Unreachable, image: "quay.io/b:1"},
			},
		},
		"a name is no reason": {
			log:  `Error pulling image "quay.io/unauthorized:1": quay.io/unauthorized:1: not found`,
			want: []outcome{{cause: Missing, image: "quay.io/unauthorized:1"}},
		},
		"the sandbox's pull": {
			log:  `RunPodSandbox failed: error pulling image "k8s.gcr.io/pause:3.2": no such host`,
			want: []outcome{{cause: Unreachable, image: "k8s.gcr.io/pause:3.2", sandbox: true}},
		},
		"only a registry": {
			log:  "Get https://reg.site/v2/: server gave HTTP response to HTTPS client",
			want: []outcome{{cause: PlainHTTP, host: "reg.site"}},
		},
		"the API's service address": {
			log:  `Get "https://10.96.0.1:443/api/v1/nodes": dial tcp 10.96.0.1:443: connect: no route to host`,
			want: []outcome{{cause: NoServiceRoute}},
		},
		"a router": {log: "dial tcp 192.168.0.1:443: i/o timeout"},
		"a Linux pod on Windows": {
			log: `Warning Failed kubelet, win-1 Error pulling image "quay.io/a:1": unauthorized` + "\n" +
				`Warning FailedMount kubelet, win-1 open c:\var\lib\kubelet\pods`,
			want: []outcome{{cause: WindowsNode, image: "quay.io/a:1"}},
		},
	}
	for name, test := range tests {
		var got []outcome
		for _, s := range read(t, test.log) {
			got = append(got, outcome{cause: s.Cause, image: s.Image.String(), host: s.Host, sandbox: s.Sandbox})
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}

func TestQuoteIsTidyAndShort(t *testing.T) {
	padding := strings.Repeat("word ", 100)
	symptoms := read(t, "first\n"+`Error pulling image \"quay.io/a:1\":`+"\n   "+padding+"not found")
	if len(symptoms) != 1 {
		t.Fatalf("got %+v", symptoms)
	}
	want := `Error pulling image "quay.io/a:1": ` + strings.Repeat("word ", 23) + "... " +
		strings.Repeat("word ", 28) + "not found"
	if got := symptoms[0].Quote; got.Line != 2 || got.Text() != want {
		t.Errorf("got %q on line %d, want %q on line 2", got.Text(), got.Line, want)
	}
}

func TestLongLogIsCountedAndNotKept(t *testing.T) {
	const failure = `Failed to pull image "quay.io/a/b:1": not found`
	const times = 3 * maxStatement / len(failure)
	for name, line := range map[string]string{
		"with headers": "E0304 10:00:01 " + failure + "\n",
		"with none":    failure + "\n",
		"flattened":    "E0304 10:00:01 " + failure + " ",
		"in mail":      "> " + failure + "\n",
	} {
		symptoms := read(t, strings.Repeat(line, times))
		if len(symptoms) != 1 || symptoms[0].Count != times {
			t.Errorf("%s: got %d symptoms, the first %d times; want one, %d times",
				name, len(symptoms), symptoms[0].Count, times)
		}
	}
}

func TestLinesAreCountedThroughALongLog(t *testing.T) {
	symptoms := read(t, strings.Repeat("all is well\n", 100_000)+`Failed to pull image "a:1": not found`)
	if len(symptoms) != 1 || symptoms[0].Quote.Line != 100_001 {
		t.Errorf("got %+v", symptoms)
	}
}
