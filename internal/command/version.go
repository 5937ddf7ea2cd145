package command

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/mirror/record"
)

// version is also that of the packages and of the Ansible collection.
const version = "0.1.0"

// commit is set by the Makefile, since Go records it only where -buildvcs is on.
var commit string

type versionReport struct {
	Version  string `json:"version"`
	Commit   string `json:"commit"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
	Format   int    `json:"bundleFormat"`
}

func versionCommand(t *terminal) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version and the commit that it was built from",
		Example: "  airgap version",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			report := versionReport{
				Version:  version,
				Commit:   builtFrom(),
				Go:       runtime.Version(),
				Platform: runtime.GOOS + "/" + runtime.GOARCH,
				Format:   record.Format,
			}
			t.result(report)
			t.printf("airgap %s\n", report.Version)
			t.printf("commit %s\n", report.Commit)
			t.printf("built with %s for %s; bundle format %d\n", report.Go, report.Platform, report.Format)
			return nil
		},
	}
}

// builtFrom returns the commit that the Makefile or Go has recorded.
func builtFrom() string {
	if commit != "" {
		return commit
	}
	recorded := map[string]string{"vcs.revision": "unknown"}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			recorded[setting.Key] = setting.Value
		}
	}
	if recorded["vcs.modified"] == "true" {
		return recorded["vcs.revision"] + "-dirty"
	}
	return recorded["vcs.revision"]
}
