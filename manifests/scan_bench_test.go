package manifests

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// BenchmarkScan reads one and ten copies of the YAML files in $AIRGAP_BENCH_INPUT or, by default, of
// a made-up operator.
func BenchmarkScan(b *testing.B) {
	files := madeUpOperator()
	if folder := os.Getenv("AIRGAP_BENCH_INPUT"); folder != "" {
		files = yamlFilesIn(b, folder)
	}
	for _, copies := range []int{1, 10} {
		b.Run(fmt.Sprintf("%dx", copies), func(b *testing.B) { benchmarkScan(b, slices.Repeat(files, copies)) })
	}
}

func benchmarkScan(b *testing.B, files []string) {
	folder := writeInput(b, files)
	b.ReportAllocs()
	for b.Loop() {
		result, err := Scan(b.Context(), Options{Paths: []string{folder}})
		if err != nil || len(result.Needs()) == 0 {
			b.Fatal(err)
		}
	}
}

// writeInput returns a folder with the files, and tells b their size.
func writeInput(b *testing.B, files []string) string {
	folder := b.TempDir()
	size := 0
	for i, content := range files {
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("%d.yaml", i)), []byte(content), 0o644); err != nil {
			b.Fatal(err)
		}
		size += len(content)
	}
	b.SetBytes(int64(size))
	return folder
}

func yamlFilesIn(b *testing.B, folder string) []string {
	var files []string
	err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".yaml" {
			return err
		}
		data, err := os.ReadFile(path)
		files = append(files, string(data))
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	return files
}

const (
	crdStart = "kind: CustomResourceDefinition\nspec:\n  openAPIV3Schema:\n    properties:\n"
	crdField = `      field%d:
        description: |-
          %s
        type: string
`
	operatorPod = `---
kind: Pod
spec:
  containers:
  - image: quay.io/acme/operator:%d
    args: [--agent-image=quay.io/acme/agent:1]
`
)

// madeUpOperator is mostly the descriptions of a CRD, as real ones are.
func madeUpOperator() []string {
	var files []string
	for i := range 30 {
		var file strings.Builder
		file.WriteString(crdStart)
		for field := range 500 {
			fmt.Fprintf(&file, crdField, field, strings.Repeat("What this field is for. ", 5))
		}
		fmt.Fprintf(&file, operatorPod, i)
		files = append(files, file.String())
	}
	return files
}

// BenchmarkScanLarge reads each shape of input at its usual size, and at ten times that. The bytes that it reads
// in a second should stay the same.
func BenchmarkScanLarge(b *testing.B) {
	const objectsIn2MB = 9000
	for _, scale := range []int{1, 10} {
		inOneFile := deployments(scale*objectsIn2MB, 100)
		for _, input := range []struct {
			name  string
			files []string
		}{
			{fmt.Sprintf("files=%d", scale*5000), deployments(scale*5000, 100)},
			{fmt.Sprintf("images=%d", scale*500), deployments(scale*500, scale*500)},
			{fmt.Sprintf("documents=%dMB", scale*2), []string{strings.Join(inOneFile, "---\n")}},
			{fmt.Sprintf("list=%dMB", scale*2), []string{asList(inOneFile)}},
		} {
			b.Run(input.name, func(b *testing.B) { benchmarkScan(b, input.files) })
		}
	}
}

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: app-%[1]d}
spec:
  template:
    metadata:
      labels: {app: app-%[1]d}
    spec:
      containers:
      - name: application
        image: quay.io/acme/app-%[2]d:1.0
`

// deployments returns objects that have so many different images among them.
func deployments(count, images int) []string {
	objects := make([]string, count)
	for i := range objects {
		objects[i] = fmt.Sprintf(deployment, i, i%images)
	}
	return objects
}

func asList(objects []string) string {
	var list strings.Builder
	list.WriteString("apiVersion: v1\nkind: List\nitems:\n")
	for _, object := range objects {
		fmt.Fprintf(&list, "- %s\n", strings.ReplaceAll(strings.TrimSpace(object), "\n", "\n  "))
	}
	return list.String()
}
