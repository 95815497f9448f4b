package cuda

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync"
)

// Card is a GPU. Its sessions take turns, and their work runs in the order in which it was queued.
type Card struct {
	Number int
	Name   string

	lock         sync.Mutex // held from Enter to Leave
	context      uintptr
	work, copies uintptr             // streams
	modules      map[*string]uintptr // by their PTX

	litterLock sync.Mutex
	litter     []resource // of the sessions that the collector has found unused
}

// Default stands for the first card or, under MPI, for the one whose number is the process's rank on its machine.
const Default = -1

// oldestCapability is that of Ampere, whose instructions the kernels use.
const oldestCapability = 8

var (
	cardsLock sync.Mutex
	cards     = map[int]*Card{}
)

// Open returns the card with a number, from 0.
func Open(number int) (*Card, error) {
	if err := loadDriver(); err != nil {
		return nil, err
	}
	cardsLock.Lock()
	defer cardsLock.Unlock()
	c := new(caller)
	if status := c.status(cuInit, 0); status != 0 {
		return nil, fmt.Errorf("NVIDIA's driver finds no GPU to use: %s", c.describe(status))
	}
	count := c.integer(cuDeviceGetCount)
	if number == Default && count > 0 {
		number = localRank() % count
	}
	if number < 0 || number >= count {
		c.Fail(fmt.Errorf("there is no GPU %d: NVIDIA's driver finds %d, and they count from 0", number, count))
	}
	if c.Failed() || cards[number] != nil {
		return cards[number], c.err
	}
	card := c.open(number)
	if c.Failed() {
		return nil, c.err
	}
	cards[number] = card
	return card, nil
}

// localRank returns what Open MPI, MPICH or Slurm says, or else 0.
func localRank() int {
	rank, _ := strconv.Atoi(cmp.Or(os.Getenv("OMPI_COMM_WORLD_LOCAL_RANK"), os.Getenv("MPI_LOCALRANKID"), os.Getenv("SLURM_LOCALID")))
	return max(rank, 0)
}

func (c *caller) open(number int) *Card {
	device := uintptr(c.integer(cuDeviceGet, uintptr(number)))
	name := make([]byte, 256)
	c.call(cuDeviceGetName, c.lendBytes(name), uintptr(len(name)-1), device)
	card := &Card{Number: number, Name: goString(&name[0]), modules: map[*string]uintptr{}}

	major := c.integer(cuDeviceGetAttribute, attributeCapabilityMajor, device)
	minor := c.integer(cuDeviceGetAttribute, attributeCapabilityMinor, device)
	if major < oldestCapability {
		c.Fail(fmt.Errorf("%v is too old: its compute capability is %d.%d, but %d.0 or later is needed", card, major, minor, oldestCapability))
	}

	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	card.context = c.create(cuDevicePrimaryCtxRetain, device)
	c.call(cuCtxSetCurrent, card.context)
	card.work = c.create(cuStreamCreate, streamNonBlocking)
	card.copies = c.create(cuStreamCreate, streamNonBlocking)
	return card
}

// String names the card as errors do.
func (c *Card) String() string { return fmt.Sprintf("GPU %d (%s)", c.Number, c.Name) }
