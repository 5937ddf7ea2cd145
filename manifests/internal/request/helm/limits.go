package helm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"runtime"
	"runtime/metrics"
	"strings"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
)

// The limits on one rendering. The largest public charts take a hundredth of each.
const (
	// maxSteps counts the turns of loops and the calls of templates.
	maxSteps = 10_000_000
	// maxNesting is Helm's own limit for a template that includes itself. It has none for tpl.
	maxNesting = 1000
	// maxTime and maxMemory end what takes few steps, and much in each.
	maxTime   = 30 * time.Second
	maxMemory = 256 << 20
	// memoryInterval is how often the memory is looked at.
	memoryInterval = 10 * time.Millisecond
)

// errLimit is matched by the error of a rendering that passes a limit.
var errLimit = errors.New("rendering it passes the limit")

var (
	errSteps   = fmt.Errorf("%w of %d steps", errLimit, maxSteps)
	errNesting = fmt.Errorf("%w of %d nested templates", errLimit, maxNesting)
	errTime    = fmt.Errorf("%w of %s", errLimit, maxTime)
	errMemory  = fmt.Errorf("%w of %d MiB of memory", errLimit, maxMemory>>20)
)

// renderWithinLimits returns as soon as ctx ends or a limit is passed. The rendering itself then ends at its next
// step, if the chart is instrumented.
func renderWithinLimits(
	ctx context.Context, renderer engine.Engine, c *chart.Chart, input common.Values,
) (map[string]string, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	timer := time.AfterFunc(maxTime, func() { stop(errTime) })
	defer timer.Stop()
	go watchMemory(ctx, stop)

	type rendering struct {
		texts map[string]string
		err   error
	}
	done := make(chan rendering, 1)
	go func() {
		m := &meter{ctx: ctx, stop: stop}
		funcs := m.funcs()
		maps.Copy(funcs, renderer.CustomTemplateFuncs)
		renderer.CustomTemplateFuncs = funcs
		texts, err := renderer.RenderWithContext(ctx, c, input)
		done <- rendering{texts, err}
	}()
	select {
	case result := <-done:
		return result.texts, result.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// watchMemory goes by how much the whole program's heap grows, since Go counts nothing finer.
func watchMemory(ctx context.Context, stop context.CancelCauseFunc) {
	// What is live is known only as of the last collection, so the start counts the garbage too.
	limit := readMetric("/memory/classes/heap/objects:bytes") + maxMemory
	ticker := time.NewTicker(memoryInterval)
	defer ticker.Stop()
	for readMetric("/gc/heap/live:bytes") <= limit {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
	stop(errMemory)
}

func readMetric(name string) uint64 {
	samples := []metrics.Sample{{Name: name}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

// meter counts the work of one rendering, on that rendering's goroutine.
type meter struct {
	ctx            context.Context
	stop           context.CancelCauseFunc
	steps, nesting int
}

var sprigFuncs = sprig.TxtFuncMap()

// funcs returns what an instrumented template calls, and checked forms of the functions that can fill the memory
// in one step.
func (m *meter) funcs() template.FuncMap {
	return template.FuncMap{
		stepFunc:       m.step,
		enterFunc:      m.enter,
		leaveFunc:      m.leave,
		instrumentFunc: instrument,

		"until":     m.until,
		"untilStep": m.untilStep,
		"seq":       m.seq,
		"repeat":    m.repeat,
	}
}

// endIf ends the goroutine, rather than fail the template. Each nested template would wrap the failure in a copy of
// its own text, which takes gigabytes at the limit.
func (m *meter) endIf(passed bool, limit error) {
	if passed {
		m.stop(limit)
	}
	if m.ctx.Err() != nil {
		runtime.Goexit()
	}
}

func (m *meter) step() string {
	m.steps++
	m.endIf(m.steps > maxSteps, errSteps)
	return ""
}

func (m *meter) enter() string {
	m.nesting++
	m.endIf(m.nesting > maxNesting, errNesting)
	return m.step()
}

func (m *meter) leave() string {
	m.nesting--
	return ""
}

func (m *meter) until(count int) []int {
	m.checkCount(0, count, 1)
	return sprigFuncs["until"].(func(int) []int)(count)
}

func (m *meter) untilStep(start, stop, step int) []int {
	m.checkCount(start, stop, step)
	return sprigFuncs["untilStep"].(func(int, int, int) []int)(start, stop, step)
}

// seq takes END, START END, or START STEP END.
func (m *meter) seq(numbers ...int) string {
	switch len(numbers) {
	case 1:
		m.checkCount(1, numbers[0], 1)
	case 2:
		m.checkCount(numbers[0], numbers[1], 1)
	case 3:
		m.checkCount(numbers[0], numbers[2], numbers[1])
	}
	return sprigFuncs["seq"].(func(...int) string)(numbers...)
}

// checkCount takes a list of numbers to be a loop over them.
func (m *meter) checkCount(start, stop, step int) {
	count := math.Abs((float64(stop) - float64(start)) / float64(step))
	m.endIf(step != 0 && count > maxSteps, errSteps)
}

func (m *meter) repeat(count int, s string) string {
	m.endIf(float64(count)*float64(len(s)) > maxMemory, errMemory)
	return strings.Repeat(s, count)
}
