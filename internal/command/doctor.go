package command

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/mirror/ref"
	"github.com/airgap-tools/airgap/preflight"
)

// maxLogSize bounds one log, which is held in memory. A week of a failing kubelet is a few hundred MiB.
const maxLogSize = 1 << 30

func doctorCommand(t *terminal) *cobra.Command {
	var images bool
	cmd := &cobra.Command{
		Use:   "doctor LOG...",
		Short: "Name the cause of a failed install from its logs",
		Long: `Reads whatever shows the failure: the kubelet's journal, describe output,
events, kubeadm's output, pod logs, or a whole bug report. Names each cause
once, quotes the evidence, and gives the fix.

A LOG is a file (plain or gzipped), a folder, or - for standard input.
Exits 1 if it finds a problem. It contacts nothing.`,
		Example: `  journalctl -u kubelet | airgap doctor -
  kubectl describe pod -A | airgap doctor -

  # list what the next trip must bring
  airgap doctor --images kubelet.log > missing.txt`,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usagef("no log to read\n  hint: name a file, or pipe one in: journalctl -u kubelet | airgap doctor -")
			}
			t.result(preflight.Report{Problems: []preflight.Problem{}})
			logs, err := readLogs(t, args)
			if err != nil {
				return err
			}
			report := preflight.Doctor(logs...)
			t.result(report)
			if images {
				return printFailedImages(t, report)
			}
			if len(report.Problems) == 0 && len(report.Notes) > 0 {
				t.printf("No known problem is certain from this text.\n")
			} else if len(report.Problems) == 0 {
				t.printf("No known problem: the text shows nothing that doctor recognises.\n")
				t.printf("Failed pulls show in the kubelet's log and in a pod's events.\n")
			}
			return printProblems(t, report)
		},
	}
	cmd.Flags().BoolVar(&images, "images", false, "print only the images that failed, as a list for bundle")
	return cmd
}

func printFailedImages(t *terminal, report preflight.Report) error {
	type image struct {
		Ref ref.Ref `json:"ref"`
	}
	images := []image{}
	for _, p := range report.Problems {
		if p.Image != (ref.Ref{}) && !p.Image.Internal() {
			images = append(images, image{p.Image})
		}
	}
	slices.SortFunc(images, func(a, b image) int { return ref.Compare(a.Ref, b.Ref) })
	images = slices.Compact(images)
	t.result(struct {
		preflight.Report
		Images []image `json:"images"`
	}{report, images})
	for _, i := range images {
		t.printf("%s\n", i.Ref)
	}
	if len(images) == 0 {
		t.notef("the text names no image that failed and can be bundled")
	}
	if len(report.Problems) > 0 {
		return errProblems
	}
	return nil
}

func readLogs(t *terminal, args []string) ([]preflight.Log, error) {
	var logs []preflight.Log
	add := func(name string, r io.Reader) error {
		s, err := readLog(r)
		if err != nil {
			return fmt.Errorf("cannot read %s: %w", name, err)
		}
		if strings.HasPrefix(s, "LPKSHHRH") {
			t.warnf("%s is a binary journal\n  hint: journalctl --file %s | airgap doctor -", name, name)
		}
		logs = append(logs, preflight.Log{Name: name, Text: s})
		return nil
	}
	for _, arg := range args {
		if arg == "-" {
			if err := add("stdin", t.in); err != nil {
				return nil, err
			}
			continue
		}
		if info, err := os.Stat(arg); err != nil {
			return nil, fmt.Errorf("%w\n  hint: name a file or folder of logs, or - for standard input", err)
		} else if info.IsDir() {
			arg += string(filepath.Separator) // so that a link to a folder is followed
		}
		err := filepath.WalkDir(arg, func(path string, _ fs.DirEntry, err error) error {
			if info, statErr := os.Stat(path); err != nil || statErr != nil || info.IsDir() || path != arg && !info.Mode().IsRegular() {
				return err
			}
			file, err := os.Open(path)
			if err != nil {
				return err
			}
			defer file.Close()
			return add(path, file)
		})
		if err != nil {
			return nil, err
		}
	}
	return logs, nil
}

func readLog(r io.Reader) (string, error) {
	buffered := bufio.NewReader(r)
	r = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return "", err
		}
		r = unzipped
	}
	data, err := io.ReadAll(io.LimitReader(r, maxLogSize+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxLogSize {
		return "", fmt.Errorf("it is larger than %d MiB\n  hint: pass the part around the failure, as with journalctl --since", maxLogSize>>20)
	}
	s, _, err := text.Decode(data)
	return s, err
}
