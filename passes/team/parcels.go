package team

import (
	"slices"

	"github.com/netc/netc/passes/plan"
)

// withParcels adds a delivery to a meeting's parcels. What several members need is sent once.
// It stops where there are too many for the schedule to be kept.
func withParcels(parcels []plan.Parcel, d delivery) []plan.Parcel {
	for bytes := d.bytes; len(bytes) > 0 && len(parcels) <= mostParcels; {
		parcel := firstParcel(d.at, bytes)
		parcel.From = d.from
		bytes = bytes[parcel.Count:]
		i := slices.IndexFunc(parcels, func(other plan.Parcel) bool {
			other.To = 0
			return other == parcel
		})
		if i < 0 {
			i = len(parcels)
			parcels = append(parcels, parcel)
		}
		parcels[i].To |= 1 << d.to
	}
	return parcels
}

// firstParcel takes as many runs as are alike and evenly spaced.
func firstParcel(at plan.Address, runs spans) plan.Parcel {
	at.Offset = runs[0].start
	p := plan.Parcel{At: at, Bytes: runs[0].len(), Count: 1}
	for _, run := range runs[1:] {
		stride := run.start - runs[p.Count-1].start
		if run.len() != p.Bytes || p.Count > 1 && stride != p.Stride {
			break
		}
		p.Stride = stride
		p.Count++
	}
	return p
}

func countParcels(s plan.Schedule) (count int) {
	for _, parcels := range s.Meetings {
		count += len(parcels)
	}
	return count
}
