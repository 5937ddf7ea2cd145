package logs

// This file reads the output of `kubectl describe`: a pod's containers, and its events in the order of time.

import (
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/mirror/ref"
)

var (
	describedObject = regexp.MustCompile("^" + objectHeader)
	// describedImage has two groups: the name, and the "Image ID" line that follows it.
	describedImage  = regexp.MustCompile(`\sImage:\s+([^\s\\]+)((?:\s|\\[rn])+Image\s)?`)
	waitingForImage = regexp.MustCompile(`Reason:\s+(?:ImagePullBackOff|ErrImagePull)`)
)

type podImage struct {
	subject
	image ref.Ref
}

// readContainers notes the images of the containers that a statement lists. It returns a symptom for each
// container that waits for its image.
func (r *reader) readContainers(s *statement) []Symptom {
	if !strings.Contains(s.exact, "Image:") {
		return nil
	}
	var found []Symptom
	matches := describedImage.FindAllStringSubmatchIndex(s.raw, -1)
	for i, match := range matches {
		image, err := ref.Parse(s.raw[match[2]:match[3]])
		// Unless "Image ID" comes next, the name may have been wrapped, and would then pass for another.
		isWhole := match[4] >= 0
		if err != nil || !isWhole {
			continue
		}
		r.objectImages = append(r.objectImages, image)

		containerEnd := len(s.raw)
		if i+1 < len(matches) {
			containerEnd = matches[i+1][0]
		}
		if reason := waitingForImage.FindStringIndex(s.raw[match[1]:containerEnd]); reason != nil {
			quote := s.quoteRaw(match[0]+1, match[1]+reason[1])
			found = append(found, Symptom{Pull: true, Image: image, Quote: quote, waiting: true})
		}
	}
	return found
}

// notePulled records a Pulled event. It can end a failure only among the events that `describe` prints, since
// only those are of one pod and in the order of time.
func (r *reader) notePulled(s *statement) {
	about := r.subjectOf(s)
	r.gotAnImage[about] = true

	const success = "successfullypulledimage"
	start := strings.Index(s.text, success)
	isDescribed := about.object > 0 && about.pod == ""
	if start < 0 || !isDescribed {
		return
	}
	name, _ := s.nameAt(start + len(success))
	if image, err := ref.Parse(name); err == nil {
		r.lastPulled[podImage{about, image}] = len(r.symptoms)
	}
}

// markMended marks the failures that a successful pull has ended, unless the pod is described as still waiting.
func (r *reader) markMended() {
	for i, symptom := range r.symptoms {
		key := podImage{symptom.subject, symptom.Image}
		if symptom.waiting {
			delete(r.lastPulled, key)
		}
		r.symptoms[i].Mended = symptom.Pull && i < r.lastPulled[key]
	}
}
