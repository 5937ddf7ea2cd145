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
		b.Run(fmt.Sprintf("%dx", copies), func(b *testing.B) {
			folder := writeInput(b, slices.Repeat(files, copies))
			b.ReportAllocs()
			for b.Loop() {
				result, err := Scan(b.Context(), Options{Paths: []string{folder}})
				if err != nil || len(result.Findings) == 0 {
					b.Fatal(err)
				}
			}
		})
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
