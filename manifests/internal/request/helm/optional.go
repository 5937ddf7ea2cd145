package helm

// This file renders a release with the features that are off, for the images that they would add.

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common/util"

	"github.com/airgap-tools/airgap/manifests/internal/request/helm/features"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// maxPlans bounds the renderings of one release's features. Most charts take one to five.
const maxPlans = 64

// explorer goes through the features of one release.
type explorer struct {
	*release
	tried int
	// stopped is why no more plans are tried.
	stopped error
	// refused are the goals whose stand-ins the chart has failed on.
	refused []*features.Goal
	// texts are all that has been rendered, and files those of them that are to be read.
	texts map[renderedText]bool
	files []*source.File
	// named are the images in them, and misnamed the texts of those that have a blank or a stand-in as a part.
	named, misnamed []string
	// unpatched are the texts as they were before a post-renderer, which may give an image another name.
	unpatched []string
}

var errTooManyPlans = fmt.Errorf("they take more than %d renderings", maxPlans)

// addOptional returns the further files that the release would have with other values. plain are those that it has.
func (r *release) addOptional(ctx context.Context, plain []*source.File, out *source.Found) ([]*source.File, error) {
	whole, err := withAllSubcharts(r.Chart, r.values.all)
	if err != nil {
		return nil, err
	}
	if r.everyValue, err = util.MergeValues(whole, r.values.all); err != nil {
		return nil, err
	}
	survey := features.Read(whole, r.everyValue, r.capabilities())
	e := &explorer{release: r, texts: map[renderedText]bool{}}
	for _, how := range r.renderings {
		e.noteUnpatched(how)
	}
	for _, file := range plain {
		e.note(file, e.search(file))
	}
	e.reach(ctx, survey.Goals)
	e.reach(ctx, slices.DeleteFunc(survey.Spares, e.isReached))
	if survey.Incomplete {
		e.stopped = errors.New("its templates are too intricate")
	}
	e.reportUnreached(survey.Goals, out)
	r.askForDeclared(whole, out)
	return e.files, ctx.Err()
}

func (e *explorer) reach(ctx context.Context, goals []*features.Goal) {
	goals = slices.DeleteFunc(slices.Clone(goals), e.isHopeless)
	for _, plan := range features.Combine(goals) {
		failed := e.try(ctx, plan)
		if other := plan.WithTextItems(); len(failed) > 0 && other != nil {
			failed = e.try(ctx, other)
		}
		if len(failed) == 0 || e.stopped != nil {
			continue
		}
		// One feature that does not render must not hide the others.
		parts := plan.Split(failed)
		if len(parts) == 0 && failed[0].HasStandIn {
			e.refused = append(e.refused, failed[0])
		}
		for _, part := range parts {
			e.reach(ctx, part)
		}
	}
}

func (e *explorer) isHopeless(goal *features.Goal) bool {
	return slices.ContainsFunc(e.refused, goal.Includes)
}

// try renders a plan, and returns the goals that it has failed.
func (e *explorer) try(ctx context.Context, plan *features.Plan) []*features.Goal {
	if e.tried++; e.tried > maxPlans {
		e.stopped = errTooManyPlans
	}
	if e.stopped != nil {
		return plan.Goals
	}
	how, err := e.renderingFor(plan)
	if err != nil {
		return plan.Goals
	}
	files, err := e.template(ctx, how, e.values.all)
	if errors.Is(err, errLimit) {
		e.stopped = err
	}
	if err != nil {
		return plan.Goals
	}
	e.noteUnpatched(how)
	isInvalid := e.take(how, files)
	hasRendered := func(goal *features.Goal) bool { return !isInvalid[goal.Template] }
	return slices.DeleteFunc(slices.Clone(plan.Goals), hasRendered)
}

func (r *release) renderingFor(plan *features.Plan) (*rendering, error) {
	settings, isUpgrade := plan.Settings()
	how := &rendering{plan: plan, isUpgrade: isUpgrade, funcs: lenientFuncs(), only: map[string]bool{}}
	for _, set := range settings {
		how.switches = append(how.switches, setting{set.Path, set.Value})
	}
	var err error
	how.chart, err = withSubchartsFor(r.instrumented, r.withSwitches(r.values.all, how.switches))
	return how, err
}

// take keeps the files of a rendering that are new and may call for images. It returns the templates that have
// given no valid YAML.
func (e *explorer) take(how *rendering, files []*source.File) (isInvalid map[string]bool) {
	isInvalid = map[string]bool{}
	for _, file := range files {
		// A site that the plan is for may give the same text as before, from another value.
		if e.texts[renderedText{file.Template, file.Text}] && !how.plan.IsFor(file.Template) {
			continue
		}
		found := e.search(file)
		if len(found.Errors) > 0 && len(found.Objects) == 0 {
			isInvalid[file.Template] = true
			continue
		}
		e.note(file, found)
		how.dropStandIns(found)
		how.only[file.Template] = len(found.Findings)+len(found.Gaps)+len(found.Requests) > 0
	}
	// From here on the chart is rendered to try values that move its images.
	how.funcs["fail"] = failIfInsecure
	e.files = append(e.files, e.keep(how, files)...)
	return isInvalid
}
