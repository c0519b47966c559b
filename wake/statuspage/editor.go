package statuspage

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/recipes"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
)

// editor is the form for a new wake, or for changing one.
type editor struct {
	*form
	Recipe  recipes.Recipe // zero if there is none
	Place   place
	Sheet   *sheetView // in place of Place
	Limits  []limit
	Preview *wakeView

	// One of these makes it safe to post the form twice.
	Key      string // of a new wake
	Revision int    // of the wake that is being changed
}

// gallery offers the recipes.
type gallery struct {
	Units          string
	Work, Warnings []recipes.Recipe
}

func newGallery(p *page) *gallery {
	g := &gallery{Units: p.units}
	for _, r := range recipes.All() {
		if r.Hazard {
			g.Warnings = append(g.Warnings, r)
		} else {
			g.Work = append(g.Work, r)
		}
	}
	return g
}

// ownRules stands for a recipe where the visitor writes the rules.
const ownRules = "none"

// fromRecipe puts the form for the chosen recipe on the page. Until one is chosen, it
// offers them all, and returns no editor.
func (h *Handler) fromRecipe(ctx context.Context, p *page) (e *editor, start wake.Request, err error) {
	var recipe recipes.Recipe
	switch p.At.Recipe {
	case "":
		p.Gallery = newGallery(p)
		return nil, start, nil
	case ownRules:
	default:
		if recipe, err = recipes.Find(p.At.Recipe); err != nil {
			return nil, start, &wake.FieldError{Field: "recipe", Err: err}
		}
		start = requestOf(recipe, p.units)
	}
	if e, err = h.newEditor(ctx, p, start, time.UTC); err == nil {
		e.Recipe, e.Key = recipe, cmp.Or(p.posted.Get("key"), newFormKey())
	}
	return e, start, err
}

func requestOf(recipe recipes.Recipe, units string) (r wake.Request) {
	for _, o := range wake.Options() {
		if value, ok := recipe.Members()[o.Name]; ok {
			_ = o.Set(&r, string(value)) // a number or a switch
		}
	}
	r.Rules = recipe.Rules
	if units == "imperial" {
		r.Rules = recipe.ImperialRules
	}
	return r
}

func (h *Handler) newWake(ctx context.Context, p *page) error {
	p.Title = "New wake"
	e, start, err := h.fromRecipe(ctx, p)
	if e == nil {
		return err
	}
	p.Title = cmp.Or(e.Recipe.Name, p.Title)
	if p.posted == nil {
		return nil
	}
	r := h.read(ctx, p, start)
	r.Key, r.Label = e.Key, cmp.Or(r.Label, strings.Trim(e.Recipe.Name+", "+e.Place.Name, ", "))
	return h.act(ctx, p, r, func(spec wake.Spec) (wake.Wake, error) {
		w, err := h.engine.Register(ctx, spec)
		if _, taken := errors.AsType[*wake.ConflictError](err); taken {
			e.Key, e.Problem = newFormKey(), "This form has already made a wake, with other values. Save again to make a second one."
			return w, nil
		}
		return w, err
	})
}

func newFormKey() string { return "form-" + strings.ToLower(rand.Text()) }

func (h *Handler) changeWake(ctx context.Context, p *page) error {
	w, err := h.engine.Get(ctx, p.At.Wake)
	if err != nil {
		return err
	}
	if !w.Status.Live() {
		return &wake.SettledError{WakeID: w.ID, Status: w.Status}
	}
	start, l := w.Request(), localTo(w.Timezone, p.now)
	e, err := h.newEditor(ctx, p, start, l.zone)
	if err != nil {
		return err
	}
	p.Title, e.Revision = "Change "+overviewOf(&w, l).Name, w.Revision
	if p.posted == nil {
		e.Values.Set("place", fmt.Sprintf("%v, %v", w.Condition.Location.Latitude, w.Condition.Location.Longitude))
		return nil
	}
	e.Revision, _ = strconv.Atoi(p.posted.Get("revision")) // no wake is at revision 0
	r := h.read(ctx, p, start)
	if r.Location.ID != "" && r.Timezone == start.Timezone {
		r.Timezone = "" // the new place has its own
	}
	for _, text := range []*string{&r.ExpiresAt, &r.NotBefore} {
		if moment, err := time.ParseInLocation(localInput, *text, l.zone); err == nil {
			*text = moment.Format(time.RFC3339) // in the zone that the form named
		}
	}
	return h.act(ctx, p, r, func(spec wake.Spec) (wake.Wake, error) {
		changed, err := h.engine.Replace(ctx, w.ID, e.Revision, spec)
		if errors.Is(err, wake.ErrChanged) {
			e.Problem = "This wake was changed elsewhere after you opened this form. Open it again to see that change."
			p.status = http.StatusConflict
			return changed, nil
		}
		return changed, err
	})
}

// newEditor puts a form on the page.
func (h *Handler) newEditor(ctx context.Context, p *page, start wake.Request, zone *time.Location) (*editor, error) {
	f, err := h.newForm(ctx, start, zone, p.posted)
	if err != nil {
		return nil, err
	}
	p.Editor = &editor{form: f}
	rules := start.Rules
	if p.posted != nil {
		rules = p.posted["rule"] // the wake's may have changed since
	}
	for i, text := range rules[:min(len(rules), rule.MaxRules)] {
		l := limitOf(fmt.Sprint("limit", i), text, p.posted)
		l.Used = l.Used || p.posted == nil
		p.Editor.Limits = append(p.Editor.Limits, l)
	}
	return p.Editor, nil
}

// read returns the request that the posted form makes, and notes what is wrong with it.
func (h *Handler) read(ctx context.Context, p *page, start wake.Request) wake.Request {
	e := p.Editor
	r := e.request(start)
	var err error
	e.Place, err = h.findPlace(ctx, e.Values.Get("place"), e.Values.Get("location_id"))
	e.blame("location", err)
	p.credit(e.Place.Credit)
	r.Location, r.Rules = e.Place.Location, e.rules(h.engine.CustomMetrics())
	return r
}

// rules returns the limits that are in use and the rules that were written.
func (e *editor) rules(custom []rule.Info) (rules []string) {
	for i := range e.Limits {
		l := &e.Limits[i]
		_, err := rule.ParseSetWith([]string{l.typed}, custom)
		switch {
		case !l.Used:
			l.Error = ""
		case l.Error != "" || err != nil:
			l.Error = cmp.Or(l.Error, fmt.Sprint(err))
			e.Errors[l.Name] = l.Error
			rules = append(rules, l.Rule) // so that the engine still judges the other fields
		default:
			rules = append(rules, l.typed)
		}
	}
	for line := range strings.Lines(e.Values.Get("more_rules")) {
		if line = strings.TrimSpace(line); line != "" {
			rules = append(rules, line)
		}
	}
	return rules
}

// act does what the pressed button asks. save may leave a Problem in the form in
// place of saving.
func (h *Handler) act(ctx context.Context, p *page, r wake.Request, save func(wake.Spec) (wake.Wake, error)) error {
	e, button := p.Editor, p.posted.Get("do")
	if button == "search" {
		if len(e.Place.Choices) > 0 {
			delete(e.Errors, "location") // choosing is the next step, and no mistake
		}
		return nil
	}
	spec, err := r.Spec()
	switch {
	case err != nil || e.Refused():
		spec.Key = "" // only the fields are to be judged
		err = errors.Join(err, h.engine.Validate(ctx, spec))
	case button == "save":
		var w wake.Wake
		if w, err = save(spec); err == nil && !e.Refused() {
			return h.finish(ctx, p, address{Wake: w.ID}, "saved", w.Warnings)
		}
	default:
		e.Preview, err = h.preview(ctx, p, spec)
	}
	return e.absorb(err)
}

func (h *Handler) preview(ctx context.Context, p *page, spec wake.Spec) (*wakeView, error) {
	seen, err := h.engine.Preview(ctx, spec)
	if err != nil {
		return nil, err
	}
	w := wake.Wake{
		Status: wake.Pending, Condition: seen.Condition, CheckedAt: p.now, Timezone: seen.Timezone, Warnings: seen.Warnings,
		Confidence: seen.Confidence, ChanceOfAny: seen.ChanceOfAny, Closest: seen.Closest, Unmodelled: seen.Unmodelled,
		Steps: seen.Steps, Likeliest: seen.Likeliest,
	}
	if window := seen.Window; window != nil {
		w.Window = &wake.Window{Start: window.Start, End: window.End, ClearUntil: window.ClearUntil}
		w.Confirmed = w.Condition.Confirmations
	}
	l := localTo(w.Timezone, p.now)
	view := answerOf(&w, l)
	if worst := seen.Worst; worst != nil {
		view.Waiting = "At its worst: " + worst.Text + ", " + l.moment(worst.At) + "."
	}
	view.Chart = h.draw(&w, seen.Chart, wake.Measured{}, w.Condition.ExpiresAt, l)
	p.credit(seen.Attribution)
	return view, nil
}
