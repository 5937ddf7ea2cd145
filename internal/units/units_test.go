package units

import "testing"

func TestParseSize(t *testing.T) {
	for text, want := range map[string]int64{
		"4GB":    4e9,
		"700MiB": 700 << 20,
		"4.7 gb": 47e8,
		"1k":     1000,
		"2Gi":    2 << 30,
		"512":    512,
		"100B":   100,
		"FAT32":  1<<32 - 1,
		"dvd":    469e7,
	} {
		if got, err := ParseSize(text); err != nil || got != want {
			t.Errorf("ParseSize(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "0", "-1GB", "4,7GB", "GB", "1e3", "99999999999TB"} {
		if got, err := ParseSize(text); err == nil || got != 0 {
			t.Errorf("ParseSize(%q) = %d; want an error", text, got)
		}
	}
}

func TestBytes(t *testing.T) {
	for n, want := range map[int64]string{
		0:             "0 B",
		999:           "999 B",
		1000:          "1.0 kB",
		999_950:       "1.0 MB",
		1_493_000_000: "1.5 GB",
	} {
		if got := Bytes(n); got != want {
			t.Errorf("Bytes(%d) = %q, want %q", n, got, want)
		}
	}
}

func TestCount(t *testing.T) {
	for want, got := range map[string]string{
		"0 images":       Count(0, "image"),
		"1 repository":   Count(1, "repository"),
		"2 repositories": Count(2, "repository"),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
