package fanout

import (
	"strings"
	"time"
	_ "time/tzdata" // A laptop or an image may have no zones.

	"github.com/robfig/cron/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pkgvar/pkgvar/api/v1alpha2"
)

// window is an item of spec.rollout.windows.
type window struct {
	schedule cron.Schedule
	zone     *time.Location
	length   time.Duration
}

type windows []window

func compileWindow(at *field.Path, given v1alpha2.Window) (w window, errs field.ErrorList) {
	var err error
	if w.zone, err = time.LoadLocation(given.TimeZone); err != nil || w.zone == time.Local {
		errs = append(errs, field.Invalid(at.Child("timeZone"), given.TimeZone, `must be a time zone, such as "Europe/Paris"`))
	}
	if w.length, err = time.ParseDuration(given.Duration); err != nil || w.length < time.Minute {
		errs = append(errs, field.Invalid(at.Child("duration"), given.Duration, `must be a duration of a minute or more, such as "4h"`))
	}
	// The library also reads a zone in front of the fields, and panics on one that stands alone.
	if len(strings.Fields(given.Cron)) != 5 || strings.Contains(given.Cron, "=") {
		return w, append(errs, field.Invalid(at.Child("cron"), given.Cron, `must have five fields, such as "0 22 * * MON-THU"`))
	}
	if w.schedule, err = cron.ParseStandard(given.Cron); err != nil {
		errs = append(errs, field.Invalid(at.Child("cron"), given.Cron, err.Error()))
	} else if w.schedule.Next(time.Unix(0, 0).UTC()).IsZero() {
		errs = append(errs, field.Invalid(at.Child("cron"), given.Cron, "names a day that never comes"))
	}
	return w, errs
}

// at returns when the windows that are open close, or else when the next opens. Both are zero if there are no windows.
func (ws windows) at(now time.Time) (closes, opens time.Time) {
	for _, w := range ws {
		start := w.schedule.Next(now.Add(-w.length).In(w.zone))
		for ; !start.IsZero() && !start.After(now); start = w.schedule.Next(start) {
			if end := start.Add(w.length); end.After(closes) {
				closes = end
			}
		}
		if opens.IsZero() || start.Before(opens) {
			opens = start
		}
	}
	if closes.IsZero() {
		return closes, opens.UTC()
	}
	return closes.UTC(), time.Time{}
}
