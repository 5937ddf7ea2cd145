package shell

// This file reads calls: of programs, of the script's own functions, and of other shells.

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

type function struct {
	*syntax.FuncDecl
	source              Word
	isCalled, isRunning bool
}

func (r *reader) declare(declaration *syntax.FuncDecl) {
	isIt := func(f *function) bool { return f.FuncDecl == declaration }
	if declaration.Name != nil && !slices.ContainsFunc(r.functions, isIt) {
		r.functions = append(r.functions, &function{FuncDecl: declaration, source: r.source})
	}
}

func (r *reader) functionNamed(name string) *function {
	for _, f := range slices.Backward(r.functions) {
		// A function that has a program's name calls that program.
		if f.Name.Value == name && !f.isRunning {
			return f
		}
	}
	return nil
}

// call takes nil for arguments that are not known.
func (r *reader) call(f *function, given []value) {
	outerSource, outerShadowed := r.source, r.shadowed
	r.source = f.source
	r.shadowed = bindings{arguments: r.values[arguments]}
	r.values[arguments] = given
	f.isCalled = true
	f.isRunning = true
	r.read(f.Body)
	f.isRunning = false
	maps.Copy(r.values, r.shadowed)
	r.source, r.shadowed = outerSource, outerShadowed
}

func (r *reader) readCall(call *syntax.CallExpr, redirects []*syntax.Redirect) {
	if len(call.Args) == 0 {
		for _, assignment := range call.Assigns {
			r.assign(assignment)
		}
		return
	}
	command := Command{Line: r.lineOf(call), Captured: r.captured}
	for _, redirect := range redirects {
		switch {
		case redirect.Hdoc != nil:
			command.Input = r.document(redirect)
		case redirect.Op == syntax.WordHdoc:
			command.Input = NewDocument(r.single(redirect.Word), command.Line)
		case redirect.N == nil && (redirect.Op == syntax.RdrOut || redirect.Op == syntax.AppOut):
			command.Output = r.single(redirect.Word).String()
			command.Appends = redirect.Op == syntax.AppOut
		}
	}
	var forms [][]Word
	r.forEachChoice(call.Args, func() { forms = append(forms, withoutWrappers(r.fields(call.Args...))) })
	r.steps += len(forms) - 1
	for _, command.Args = range forms {
		if len(command.Args) > 0 {
			r.run(command)
		}
	}
}

func (r *reader) run(command Command) {
	args := command.Args[1:]
	if f := r.functionNamed(command.Args[0].String()); f != nil {
		r.call(f, []value{args})
		return
	}
	switch command.Program() {
	case ":":
	case "shift":
		r.shift(args)
	case "read", "mapfile", "readarray":
		for _, name := range args {
			r.Set(name.String(), open(computed, byProgram))
		}
	case "source", ".":
		r.sourceFile(Join(args).String())
	case "printf":
		if len(args) > 1 && args[0].String() == "-v" {
			r.Set(args[1].String(), open(computed, byProgram))
		}
		r.script.Commands = append(r.script.Commands, command)
	default:
		if !r.readInnerScript(command) {
			r.script.Commands = append(r.script.Commands, command)
		}
	}
}

// settingsFile matches the name of a file that is there to set variables, as a library of functions is not.
var settingsFile = regexp.MustCompile(`(?i)env|conf|cfg|version|vars|settings|defaults`)

// sourceFile does not read the file, which may give any variable another value.
func (r *reader) sourceFile(file string) {
	if !settingsFile.MatchString(path.Base(file)) {
		return
	}
	for name, values := range r.values {
		if name != arguments {
			r.values.set(name, append(slices.Clone(values), value{open(name, byProgram)}))
		}
	}
}

func (r *reader) shift(args []Word) {
	count, err := strconv.Atoi(cmp.Or(Join(args).String(), "1"))
	given := r.values[arguments]
	r.values[arguments] = nil
	if err == nil && count >= 0 && len(given) == 1 && count <= len(given[0]) {
		r.values[arguments] = []value{given[0][count:]}
	}
}

// maxDepth bounds the scripts within scripts, since one may hand itself to a shell.
const maxDepth = 3

var commandFlag = regexp.MustCompile(`^-[a-z]*c$`)

// readInnerScript reads the text that a command hands to a shell, and reports whether there is one.
func (r *reader) readInnerScript(command Command) bool {
	script, exists := innerScript(command)
	if !exists || r.depth == maxDepth {
		return false
	}
	outerLine := r.outerLine
	r.outerLine = command.Line
	r.depth++
	err := r.readText(script)
	r.depth--
	r.outerLine = outerLine
	return err == nil
}

func innerScript(command Command) (Word, bool) {
	program := command.Program()
	if program == "eval" {
		return Join(command.Args[1:]), true
	}
	if !slices.Contains([]string{"sh", "ash", "dash", "bash", "su", "ssh"}, program) {
		return Word{}, false
	}
	last := command.Args[len(command.Args)-1]
	for i, arg := range command.Args[:len(command.Args)-1] {
		if program != "ssh" && commandFlag.MatchString(arg.String()) {
			return command.Args[i+1], true
		}
	}
	if program == "ssh" && command.Input == nil {
		return last, strings.Contains(last.String(), " ")
	}
	if command.Input == nil {
		return Word{}, false
	}
	return command.Input.Text(), true
}

// wrappers run the command that follows their own options. Each has the options of its that take a value.
var wrappers = map[string][]string{
	"sudo":      {"-u", "-g"},
	"doas":      {"-u"},
	"env":       {"-u", "-C"},
	"exec":      {"-a"},
	"nice":      {"-n"},
	"timeout":   {"-k", "-s"},
	"nohup":     nil,
	"command":   nil,
	"${SUDO}":   nil,
	"nsenter":   {"-t", "--target"},
	"chroot":    nil,
	"gosu":      nil,
	"su-exec":   nil,
	"busybox":   nil,
	"tini":      nil,
	"dumb-init": nil,
}

// wrappersWithOperand take a folder or a user before the command.
var wrappersWithOperand = []string{"chroot", "gosu", "su-exec"}

// wrapperOption matches a flag, a variable for the command, and the duration of timeout.
var wrapperOption = regexp.MustCompile(`^(?:-|\w+=|\d+[smhd]?$)`)

func withoutWrappers(args []Word) []Word {
	for len(args) > 1 {
		program := path.Base(args[0].String())
		valued, isWrapper := wrappers[program]
		if !isWrapper {
			break
		}
		args = args[1:]
		if len(args) > 1 && slices.Contains(wrappersWithOperand, program) {
			args = args[1:]
		}
		args = withoutOptions(args, valued)
	}
	return args
}

func withoutOptions(args []Word, valued []string) []Word {
	for len(args) > 1 && wrapperOption.MatchString(args[0].String()) {
		if slices.Contains(valued, args[0].String()) {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}
