package preflight

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// pastings are what becomes of a log on its way into a bug report.
var pastings = map[string]func(string) string{
	"as it is":  func(log string) string { return log },
	"flattened": func(log string) string { return strings.Join(strings.Fields(log), " ") },
	"CRLF":      func(log string) string { return strings.ReplaceAll(log, "\n", "\r\n") },
	"at 80":     func(log string) string { return fold(log, 80) },
	"at 132":    func(log string) string { return fold(log, 132) },
	"filled":    func(log string) string { return wrapWords(log, 72) },
	"in mail":   func(log string) string { return "> " + strings.ReplaceAll(wrapWords(log, 72), "\n", "\n> ") },
	"in prose": func(log string) string {
		return "Nothing starts since we cut the uplink. The image is not found, or is it unauthorized?\n" +
			"```\n" + log + "```\n" +
			"I tried to pull image by hand: connection refused.\n"
	},
	"in JSON": func(log string) string {
		return string(must(json.Marshal(map[string]string{"body": log})))
	},
}

// fold breaks lines at a column, in the middle of words, as a terminal does.
func fold(text string, width int) string {
	var folded strings.Builder
	for line := range strings.Lines(text) {
		for len(line) > width+len("\n") {
			folded.WriteString(line[:width] + "\n")
			line = line[width:]
		}
		folded.WriteString(line)
	}
	return folded.String()
}

func wrapWords(text string, width int) string {
	var wrapped strings.Builder
	column := 0
	for word := range strings.FieldsSeq(text) {
		column += len(word) + 1
		if column > width {
			wrapped.WriteString("\n")
			column = len(word)
		}
		wrapped.WriteString(word + " ")
	}
	return wrapped.String()
}

// sampleLogs returns logs whose names are "TITLE: the problems that it shows".
func sampleLogs() []txtar.File {
	return must(txtar.ParseFile("testdata/logs.txtar")).Files
}

func diagnose(log string) Report {
	return Doctor(Log{Name: "log", Text: log})
}

func onlyProblem(t *testing.T, log string) Problem {
	t.Helper()
	problems := diagnose(log).Problems
	if len(problems) != 1 {
		t.Fatalf("%s:\ngot %+v, want one problem", log, problems)
	}
	return problems[0]
}

func onlyNote(t *testing.T, log string) string {
	t.Helper()
	report := diagnose(log)
	if len(report.Problems) > 0 || len(report.Notes) != 1 {
		t.Fatalf("%s:\ngot %+v, want one note and no problem", log, report)
	}
	return report.Notes[0]
}

func TestDoctor(t *testing.T) {
	for _, file := range sampleLogs() {
		title, want, _ := strings.Cut(file.Name, ":")
		for how, paste := range pastings {
			if got := summary(diagnose(paste(string(file.Data)))); got != strings.TrimSpace(want) {
				t.Errorf("%s, %s:\ngot  %s\nwant%s", title, how, got, want)
			}
		}
	}
}

// The quoted log is not searched, so that an echo of it cannot pass.
func TestDoctorSaysWhatFailed(t *testing.T) {
	for _, test := range []struct{ log, want string }{
		{
			log: "initializing source docker://quay.io/a/b:1: (Mirrors also failed: [reg.site:5000/a/b:1: " +
				"pinging container registry reg.site:5000: x509: certificate signed by unknown authority]): " +
				"quay.io/a/b:1: no such host",
			want: "certificate of reg.site:5000",
		},
		{
			log: `Failed to pull image "quay.io/a/b:1": failed to do request: ` +
				`Head "https://reg.site/v2/a/b/manifests/1?ns=quay.io": ` +
				"dial tcp 10.0.0.5:443: connect: connection refused",
			want: "cannot reach reg.site to pull quay.io/a/b:1",
		},
		{
			log: "Error response from daemon: Get https://registry-1.docker.io/v2/: " +
				"dial tcp: lookup registry-1.docker.io: no such host",
			want: "went to the internet for an image",
		},
		{
			log:  "Error response from daemon: Get https://quay.io/v2/: i/o timeout",
			want: "--image REF",
		},
		{
			log:  unknownReasonLog,
			want: "failed to pull reg.site/a:1; the text gives no reason that doctor knows",
		},
	} {
		problem := onlyProblem(t, test.log)
		if said := problem.Message + "\n" + problem.Fix; !strings.Contains(said, test.want) {
			t.Errorf("%s:\ngot  %s\nwant %s", test.log, said, test.want)
		}
	}
}

const unknownReasonLog = `Failed to pull image "reg.site/a:1": failed to register layer: invalid argument`

func TestDoctorQuotesAReasonThatItDoesNotKnow(t *testing.T) {
	problem := onlyProblem(t, unknownReasonLog+"\nand a line of something else")
	if got := problem.Evidence[0].Text; got != unknownReasonLog {
		t.Errorf("got %q", got)
	}
}

func TestDoctorNotesWhatMayHavePassed(t *testing.T) {
	for _, test := range []struct{ log, want string }{
		{
			log: `Failed to list *v1.Service: Get "https://10.96.0.1:443/api/v1/services": ` +
				"dial tcp 10.96.0.1:443: connect: connection refused",
			want: "service address refused",
		},
		{
			log: `Name: a
Namespace: b
Warning Failed 3m kubelet Failed to pull image "web:1": not found
Warning Failed 2m kubelet Error: ImagePullBackOff
Normal Pulled 1m kubelet Successfully pulled image "web:1"`,
			want: "web:1 at first, and got it later",
		},
	} {
		if note := onlyNote(t, test.log); !strings.Contains(note, test.want) {
			t.Errorf("%s:\ngot  %s\nwant %s", test.log, note, test.want)
		}
	}
}

// Half a tag would send someone across the gap with the wrong image.
func TestDoctorNamesNoImageThatIsCutShort(t *testing.T) {
	for _, cut := range []string{">", "...", "…"} {
		onlyNote(t, "error creating pod sandbox: Error initializing source docker://k8s.gcr.io/pause:3."+cut+"\n")
	}
}

func FuzzDoctor(f *testing.F) {
	for _, file := range sampleLogs() {
		f.Add(string(file.Data))
	}
	f.Fuzz(func(t *testing.T, log string) {
		lines := strings.Count(log, "\n") + 1
		for _, problem := range diagnose(log).Problems {
			hasWords := problem.Message != "" && problem.Fix != ""
			hasEvidence := len(problem.Evidence) > 0 && problem.Evidence[0].Line <= lines
			if !hasWords || !hasEvidence {
				t.Errorf("incomplete problem: %+v", problem)
			}
		}
	})
}

func BenchmarkDoctor(b *testing.B) {
	const quietLine = `Mar 04 10:00:01 w1 kubelet[812]: I0304 10:00:01.100200     812 reconciler_common.go:251] ` +
		`"operationExecutor.VerifyControllerAttachedVolume started for volume \"etc\"" pod="default/web-0"` + "\n"
	log := strings.Repeat(strings.Repeat(quietLine, 20)+string(sampleLogs()[0].Data), 1000)
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		diagnose(log)
	}
}
