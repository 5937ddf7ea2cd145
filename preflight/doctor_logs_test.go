package preflight

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const missingAPILog = `Failed to pull image "` + apiImage + `": not found` + "\n"

func gzipped(text string) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	must(writer.Write([]byte(text)))
	mustSucceed(writer.Close())
	return packed.Bytes()
}

func TestDoctorReadsWhatItCanOfAFolder(t *testing.T) {
	folder := t.TempDir()
	whole := gzipped(missingAPILog)
	for name, content := range map[string][]byte{
		"plain.log":  []byte(missingAPILog),
		"cut.gz":     whole[:len(whole)-4],
		"utf-16.log": []byte("\xff\xfe" + strings.Join(strings.Split(missingAPILog, ""), "\x00") + "\x00"),
		"wtmp":       []byte("\x07\x00\x01\x00\x00\xd8\x01"),
	} {
		mustSucceed(os.WriteFile(filepath.Join(folder, name), content, 0o600))
	}
	if err := os.Symlink("plain.log", filepath.Join(folder, "link.log")); err != nil {
		t.Skip(err)
	}
	var warnings []error
	warn := func(err error) { warnings = append(warnings, err) }

	report := must(DoctorFiles([]string{folder}, DoctorOptions{Warn: warn}))
	if len(report.Problems) != 1 || report.Problems[0].Count != 3 {
		t.Errorf("got %+v, want one problem, three times", report.Problems)
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0].Error(), "cut.gz") {
		t.Errorf("got %v, want a warning of cut.gz", warnings)
	}
}

func TestDoctorCountsAFailureOnce(t *testing.T) {
	for _, log := range []string{
		missingAPILog,
		`Failed to pull image "quay.io/a/b:1": rpc error: code = DeadlineExceeded desc = context deadline exceeded: ` +
			`failed to pull and unpack image "quay.io/a/b:1": dial tcp: i/o timeout`,
	} {
		if got := onlyProblem(t, log).Count; got != 1 {
			t.Errorf("%s: counted %d times", log, got)
		}
	}
}

func TestDoctorTellsHelmFromANode(t *testing.T) {
	const request = `"https://reg.site/v2/k8s/charts/shop/manifests/1.0.0": ` +
		"tls: failed to verify certificate: x509: certificate signed by unknown authority"
	for _, log := range []string{
		"Error: INSTALLATION FAILED: failed to do request: Head " + request,
		`Error: failed to perform "FetchReference" on source: Get ` + request,
		"$ helm pull oci://reg.site/k8s/charts/shop\nError: Head " + request,
	} {
		problem := onlyProblem(t, log)
		blamesHelm := strings.HasPrefix(problem.Message, "Helm") && strings.Contains(problem.Message, "reg.site")
		if problem.Code != UntrustedCertificate || !blamesHelm || hasName(problem.Image) {
			t.Errorf("%s:\ngot %+v", log, problem)
		}
	}
	node := onlyProblem(t, "$ helm install shop .\n"+`Failed to pull image "reg.site/a:1": Head `+request)
	if !strings.HasPrefix(node.Message, "the node") {
		t.Errorf("got %+v", node)
	}
}

func TestDoctorQuotesNoSecret(t *testing.T) {
	const secret = "hunter2"
	logs := []string{
		`Failed to pull image "a:1": Get "https://cdn.site/blob?X-Amz-Signature=hunter2": i/o timeout`,
		`Failed to pull image "a:1": proxy http://bob:hunter2@proxy.site:3128: proxyconnect tcp: i/o timeout`,
		`Get "https://bob:hunter2@reg.site/v2/": x509: certificate signed by unknown authority`,
		`Head "https://bob:hunter2@reg.site/v2/a/manifests/1?ns=quay.io": unauthorized`,
	}
	// The quotation starts at each place of this line in turn.
	for padding := 100; padding < 160; padding++ {
		logs = append(logs, "run --password hunter2 "+strings.Repeat("x", padding)+" exec format error")
	}
	for _, log := range logs {
		if said := string(must(json.Marshal(onlyProblem(t, log)))); strings.Contains(said, secret) {
			t.Errorf("%s:\ngot %s", log, said)
		}
	}
}
