package list_test

import (
	"os"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

func TestListAsPeopleSaveIt(t *testing.T) {
	scantest.Files(t, "-- images.txt --\n# ours\r\n\"quay.io/acme/api:v3\",\r\n\r\ndocker://nginx:1.27 # web\r\n")
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages("docker.io/library/nginx:1.27", "quay.io/acme/api:v3")
	result.Rewrite().WantText("images.txt",
		"\"reg.site/m/quay.io/acme/api:v3\",\r\n\r\ndocker://reg.site/m/docker.io/library/nginx:1.27 # web\r\n")
}

func TestBadLineIsAnErrorWithItsPlace(t *testing.T) {
	scantest.Files(t, "-- images.txt --\nquay.io/acme/api:v3\nquay.io/acme/web: v1\n")
	scantest.WantError(t, manifests.Options{}, "images.txt:2: ")
}

func TestWordsAreAListOnlyByName(t *testing.T) {
	scantest.Files(t, "-- images --\nnginx\n-- OWNERS --\nadmins\nreviewers\n")
	scantest.Scan(t, manifests.Options{}).WantImages("docker.io/library/nginx:latest")
}

func TestFormsOfAList(t *testing.T) {
	const db, queue = "quay.io/acme/db:16", "docker.io/library/redis:7"
	forms := map[string]string{
		"a title":             "Images for the site\n\nDB\nredis:7\n",
		"a lower-case title":  "images for the site\nDB\nredis:7\n",
		"an underlined one":   "images\n======\nDB\nredis:7\n",
		"headings":            "Core:\nDB\n\nFor the cache:\nredis:7\n",
		"sections":            "[core]\nDB\n\n[cache]\nredis:7\n",
		"totals":              "2 images\nDB\nredis:7\nTotal: 2\n",
		"bullets":             "## Images\n- DB\n* `redis:7`\n",
		"numbers":             "1. DB\n2) redis:7\n",
		"counts":              "     12 DB\n      1 redis:7\n",
		"counts after":        "DB x3\nredis:7 (2 pods)\n",
		"one line":            "DB redis:7",
		"commas":              "DB, redis:7,\n",
		"two files joined":    "\ufeffDB\r\n\ufeffredis:7\r\n",
		"old Mac line ends":   "DB\rredis:7\r",
		"CSV":                 "name,image,owner\ndb,DB,\"data, EU\"\ncache,redis:7,web\n",
		"empty first cells":   "name,image,owner\n,DB,data\n,redis:7,web\n",
		"the same with tabs":  "name\timage\towner\n\tDB\tdata\ncache\tredis:7\tweb\n",
		"a cell of two lines": "name,image,owner\n\"the\ndb\",DB,data\n\"cache #1\",redis:7,\"web\r\nteam\"\n",
		"semicolons":          "Site images;;\n\nName;Image;Owner\ndb;DB;data\n;;\ncache;redis:7;web\n",
		"no header":           "db,DB\ncache,redis:7\n",
		"another header":      "App,Location\ndb,DB\ncache,redis:7\n",
		"Markdown":            "| Name | Image |\n|---|---|\n| db | `DB` |\n| cache | redis:7 |\n",
		"kubectl":             "NAME    IMAGES\ndb-0    DB,redis:7\n",
		"docker images": "REPOSITORY        TAG      IMAGE ID       CREATED\n" +
			"quay.io/acme/db   16       0123456789ab   2 days ago\n" +
			"<none>            <none>   0123456789ac   2 days ago\n" +
			"redis             7        0123456789ad   3 weeks ago\n",
	}
	for form, content := range forms {
		t.Run(form, func(t *testing.T) {
			scantest.Files(t, "")
			if err := os.WriteFile("images.txt", []byte(strings.ReplaceAll(content, "DB", db)), 0o644); err != nil {
				t.Fatal(err)
			}
			result := scantest.Scan(t, manifests.Options{})
			result.WantImages(queue, db)
			result.WantNoGap()
			result.Rewrite()
		})
	}
}

func TestImagesInAnotherFormAreAGap(t *testing.T) {
	scantest.Files(t, `
-- images.txt --
quay.io/acme/api:v3=reg.site/acme/api:v3
quay.io/acme/db:16=reg.site/acme/db:16
-- mirror.txt --
docker pull quay.io/acme/api:v3
-- requirements.txt --
git+https://git.example.com/acme/tools.git@v1
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantGap(record.GapUnreadFile, "images.txt: this file names images")
	result.WantGap(record.GapUnreadFile, "mirror.txt: this file names images")
	if len(result.Gaps) != 2 {
		t.Errorf("got the gaps %q", result.Gaps)
	}
}

func TestBareNamesOnTopAreNoTitle(t *testing.T) {
	scantest.Files(t, "-- images.txt --\nnginx redis\nquay.io/acme/api:v3\n")
	scantest.WantError(t, manifests.Options{}, "images.txt:1: ")
}

func TestLineThatIsInDoubtIsAnError(t *testing.T) {
	for _, line := range []string{
		"quay.io/acme/web 1.27",
		"quay.io/acme/web:1 is the front end",
		"quay.io/Acme/web:1",
		"nginx redis",
		"Nginx",
	} {
		scantest.Files(t, "-- images.txt --\nquay.io/acme/api:v3\n"+line+"\n")
		scantest.WantError(t, manifests.Options{}, "images.txt:2: ")
	}
}

func TestListInTwoEncodingsIsAGap(t *testing.T) {
	scantest.Files(t, "-- images.txt --\nquay.io/acme/api:v3\nr\x00e\x00d\x00i\x00s\x00\n")
	scantest.Scan(t, manifests.Options{}).WantGap(record.GapUnreadFile, "not text in one encoding")
}

func TestProseAboutImagesIsNoList(t *testing.T) {
	scantest.Files(t, `
-- docs/images.md --
We build on quay.io/acme/base:1 for now.
Ask before you change it.
It is rebuilt each week.
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages()
	result.WantNoGap()
}
