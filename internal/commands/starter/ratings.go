package starter

import (
	"slices"
	"strings"
)

// This file recognises a table of who liked what. Its net serves the users that it knows, so they are an input and not a group.

var (
	itemWords   = strings.Fields("item product movie film book isbn song track artist album game anime article recipe business restaurant joke")
	ratingWords = strings.Fields("rating ratings stars star vote like liked")
)

func (p *profile) isNamedLikeItem() bool { return slices.Contains(itemWords, p.subject()) }

// chooseRaters returns the columns of the user and of the item, or nil. They must be all that the table has besides
// its time, unless the target is named like a rating.
func chooseRaters(columns, time []*profile, target *profile) []*profile {
	isKey := func(p *profile) bool { return !p.hasFractions && len(p.values) >= fewestKeys && p.recurs() }
	user := slices.IndexFunc(columns, func(p *profile) bool { return isKey(p) && slices.Contains(memberWords, p.subject()) })
	item := slices.IndexFunc(columns, func(p *profile) bool {
		return isKey(p) && !slices.Contains(memberWords, p.subject()) && (p.isNamedLikeItem() || p.isNamedLikeGroup())
	})
	if user < 0 || item < 0 || len(columns) > 2+len(time) && !target.mentions(ratingWords) {
		return nil
	}
	return []*profile{columns[user], columns[item]}
}
