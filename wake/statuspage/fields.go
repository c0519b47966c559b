package statuspage

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/wake"
)

// localInput is how a browser's field for a date and time holds one.
const localInput = "2006-01-02T15:04"

// form is a wake's options as a visitor typed them, and what is wrong with each.
type form struct {
	Values  url.Values
	Errors  map[string]string // by field
	Problem string            // what is no one field's fault

	Zone string // of its times

	first   url.Values // the values before anything was typed
	targets []string
	sources []string
	placed  map[string]bool // the fields that the template has asked for
}

// field is an option, ready to draw.
type field struct {
	Name, Label, Hint string
	Type              string // of the input, or "select", "choices" or "textarea"
	Value, Error      string
	Choices           []choice
}

// newForm starts from a request, with its times in zone. typed is nil until the
// form has been posted.
func (h *Handler) newForm(ctx context.Context, start wake.Request, zone *time.Location, typed url.Values) (*form, error) {
	targets, err := h.engine.Targets(ctx)
	if err != nil {
		return nil, err
	}
	f := &form{
		Values: typed, Errors: map[string]string{}, Zone: zone.String(), first: url.Values{}, targets: targets, placed: map[string]bool{},
	}
	f.sources = []string{forecast.Auto}
	for _, source := range h.engine.Sources() {
		if source.Unavailable == "" || source.Name == start.Source {
			f.sources = append(f.sources, source.Name)
		}
	}
	for _, o := range wake.Options() {
		f.first[o.Name] = shownValues(o, &start, zone)
	}
	if len(start.Notify) == 0 && (len(targets) == 1 || slices.Contains(targets, "default")) {
		f.first["notify"] = []string{targets[max(0, slices.Index(targets, "default"))]}
	}
	if typed == nil {
		f.Values = maps.Clone(f.first)
	}
	return f, nil
}

// shownValues returns an option as a browser would post it back untouched.
func shownValues(o wake.Option, r *wake.Request, zone *time.Location) []string {
	values := o.Values(r)
	text := strings.Join(values, ", ")
	switch moment, err := time.Parse(time.RFC3339, text); {
	case o.Name == "notify":
		return values
	case o.Kind == wake.SwitchOption && text != "true":
		return nil
	case o.Arg == "time" && err == nil:
		text = moment.In(zone).Format(localInput)
	case o.Arg == "chance" && text != "":
		chance, _ := strconv.ParseFloat(text, 64) // Values wrote it
		text = figure(100*chance) + "%"
	case o.Name == "source":
		text = cmp.Or(text, forecast.Auto)
	}
	return []string{text}
}

// inForm reports whether an option is a plain field. The others have parts of their own.
func inForm(o wake.Option) bool {
	return o.Field() != "location" && !slices.Contains([]string{"recipe", "rules", "idempotency_key"}, o.Name)
}

// Field returns an option in the words that a template gives it.
func (f *form) Field(name, label, hint string) field {
	options := wake.Options()
	o := options[slices.IndexFunc(options, func(o wake.Option) bool { return o.Name == name })]
	f.placed[name] = true
	out := field{Name: name, Label: label, Hint: hint, Type: "text", Value: f.Values.Get(name), Error: f.Errors[name]}
	offer := func(kind string, values []string) {
		out.Type = kind
		for _, v := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(values, f.first[name])))) {
			out.Choices = append(out.Choices, choice{Value: v, Text: v, Chosen: slices.Contains(f.Values[name], v)})
		}
	}
	switch {
	case name == "notify":
		offer("choices", f.targets)
	case name == "units":
		offer("select", []string{"", "metric", "imperial"})
	case name == "source":
		offer("select", f.sources)
	case o.Kind == wake.SwitchOption:
		out.Type = "checkbox"
	case o.Kind == wake.JSONOption:
		out.Type = "textarea"
	case o.Arg == "time":
		out.Type = "datetime-local"
	}
	return out
}

// Rest returns the options that no call of Field has placed, in their own words.
func (f *form) Rest() (rest []field) {
	for _, o := range wake.Options() {
		if inForm(o) && !f.placed[o.Name] {
			rest = append(rest, f.Field(o.Name, strings.ReplaceAll(o.Name, "_", " "), o.Help))
		}
	}
	return rest
}

// RestIsWrong reports whether an option that is not placed yet has an error.
func (f *form) RestIsWrong() bool {
	return slices.ContainsFunc(wake.Options(), func(o wake.Option) bool { return inForm(o) && !f.placed[o.Name] && f.Errors[o.Name] != "" })
}

// request returns start with what was typed. A field that was left alone keeps
// start's own value, which may be more exact than the form can show.
func (f *form) request(start wake.Request) wake.Request {
	var r wake.Request
	for _, o := range wake.Options() {
		values := o.Values(&start)
		if inForm(o) && !slices.Equal(f.Values[o.Name], f.first[o.Name]) {
			values = typedValues(o, f.Values[o.Name])
		}
		for _, text := range values {
			f.blame(o.Name, o.Set(&r, text))
		}
	}
	// A deadline that was typed replaces the one that was there in another form.
	if r.WithinHours != nil && r.ExpiresAt != "" {
		if r.ExpiresAt == start.ExpiresAt {
			r.ExpiresAt = ""
		} else if slices.Equal(f.Values["within_hours"], f.first["within_hours"]) {
			r.WithinHours = nil
		}
	}
	if len(f.targets) > 0 && len(f.Values["notify"]) == 0 {
		f.blame("notify", errors.New("choose at least one"))
	}
	return r
}

func typedValues(o wake.Option, typed []string) (values []string) {
	if o.Kind == wake.SwitchOption && typed == nil {
		return []string{"false"}
	}
	if o.Kind == wake.ListOption {
		typed = strings.Split(strings.Join(typed, ","), ",")
	}
	for _, text := range typed {
		if o.Kind == wake.NumberOption {
			text = withPoint(text)
		}
		if text = strings.TrimSpace(text); text != "" {
			values = append(values, text)
		}
	}
	return values
}

// blame notes a field's first error.
func (f *form) blame(name string, err error) {
	if err != nil && f.Errors[name] == "" {
		f.Errors[name] = textutil.Line(err.Error(), longestText)
	}
}

// absorb puts the engine's refusals in the form, and returns any other error.
func (f *form) absorb(err error) error {
	bad := wake.FieldErrors(err)
	for _, b := range bad {
		isShown := func(o wake.Option) bool {
			return o.Field() == b.Field && (inForm(o) || b.Field == "rules" || b.Field == "location")
		}
		if slices.ContainsFunc(wake.Options(), isShown) {
			f.blame(b.Field, b.Err)
		} else {
			f.Problem = b.Error()
		}
	}
	_, isForecast := errors.AsType[*forecast.Error](err)
	switch {
	case len(bad) > 0:
	case isForecast:
		f.Problem = "There is no forecast to preview: " + err.Error()
	case errors.Is(err, wake.ErrFull):
		f.Problem = err.Error()
	default:
		return err
	}
	return nil
}

// Refused reports whether anything is wrong.
func (f *form) Refused() bool { return len(f.Errors) > 0 || f.Problem != "" }

// HasDeadline reports whether the form began with a time for its deadline, and not a length.
func (f *form) HasDeadline() bool { return f.first.Get("expires_at") != "" }
