package record

import (
	"testing"

	"github.com/airgap-tools/airgap/mirror/ref"
)

func TestAccept(t *testing.T) {
	gaps := Gaps{{Code: GapPlaceholder, File: "jobs/a.yaml", Path: "in/jobs/a.yaml"}}
	for pattern, accepts := range map[string]bool{
		"placeholder":                true,
		"jobs/a.yaml":                true,
		"./in/jobs/a.yaml":           true,
		"placeholder:in/jobs/*":      true,
		"*:jobs/a.yaml":              true,
		"a.yaml":                     false,
		"unread-file:in/jobs/a.yaml": false,
		"":                           false,
	} {
		if got := gaps.Accept(pattern)[0].Accepted; got != accepts {
			t.Errorf("%q: accepted is %t", pattern, got)
		}
	}
}

func TestAcceptanceInABundleCoversOnlyTheSameGap(t *testing.T) {
	recorded := Gaps{{Code: GapPlaceholder, File: "jobs/a.yaml", Line: 3, Message: "A", Accepted: true}}
	cases := map[string]struct {
		file, path, message string
		accepted            bool
	}{
		"the same":        {"jobs/a.yaml", "in/jobs/a.yaml", "A", true},
		"named by itself": {"a.yaml", "in/jobs/a.yaml", "A", true},
		"another message": {"jobs/a.yaml", "in/jobs/a.yaml", "B", false},
		"another folder":  {"a.yaml", "in/a.yaml", "A", false},
	}
	for name, c := range cases {
		gaps := Gaps{{Code: GapPlaceholder, File: c.file, Path: c.path, Line: 9, Message: c.message}}
		if got := gaps.AcceptAsIn(recorded)[0].Accepted; got != c.accepted {
			t.Errorf("%s: accepted is %t", name, got)
		}
	}
}

func TestLaterBundleSupersedesOnlyWhatItHasLookedAt(t *testing.T) {
	from := func(name, file string) []Image {
		image, _ := ref.Parse(name)
		return []Image{{Need: Need{Ref: image, Origins: []Origin{{File: file}}}}}
	}
	gap := Gap{Code: GapOperatorImages, File: "job.yaml", ClosedBy: []string{"*/agent"}}
	accepted := gap
	accepted.Accepted = true
	first := &Record{Images: from("app", "app.yaml"), Gaps: Gaps{gap}, Inputs: []string{"."}}

	cases := map[string]struct {
		later *Record
		open  int
	}{
		"the same folder":      {&Record{Images: from("app", "app.yaml"), Inputs: []string{"."}}, 0},
		"the file itself":      {&Record{Inputs: []string{"job.yaml"}}, 0},
		"the missing image":    {&Record{Images: from("agent", "--image")}, 0},
		"accepted since":       {&Record{Gaps: Gaps{accepted}}, 0},
		"still there":          {first, 1},
		"another image":        {&Record{Images: from("tool", "--image")}, 1},
		"another file":         {&Record{Images: from("app", "app.yaml"), Inputs: []string{"app.yaml"}}, 1},
		"another folder":       {&Record{Images: from("db", "db.yaml"), Inputs: []string{"."}}, 1},
		"an earlier release's": {&Record{Images: from("app", "app.yaml")}, 1},
	}
	for name, c := range cases {
		if open := (Set{first, c.later}).Gaps().Open(); len(open) != c.open {
			t.Errorf("%s: got the open gaps %+v", name, open)
		}
	}
}

func TestPipeSupersedesOnlyAPipeOfTheSameImages(t *testing.T) {
	piped := func(name string) *Record {
		image, _ := ref.Parse(name)
		need := Need{Ref: image, Origins: []Origin{{File: "stdin"}}}
		return &Record{Images: []Image{{Need: need}}, Inputs: []string{"stdin"}}
	}
	first := piped("app:1")
	first.Gaps = Gaps{{Code: GapPlaceholder, File: "stdin"}}

	if gaps := (Set{first, piped("db:1")}).Gaps(); len(gaps) != 1 {
		t.Errorf("after another pipe, got the gaps %v", gaps)
	}
	if gaps := (Set{first, piped("app:2")}).Gaps(); len(gaps) != 0 {
		t.Errorf("after the same pipe, got the gaps %v", gaps)
	}
}
