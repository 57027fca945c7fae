package client

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/api/workflowservice/v1"
	temporal "go.temporal.io/sdk/client"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/team/queue"
	"github.com/uidebug/uidebug/internal/team/store"
)

// pollerLife is how long after its last poll a worker is taken to be there. A poll lasts a minute.
const pollerLife = 90 * time.Second

// Team is a server's access to a team's projects. It keeps nothing that another server would need.
type Team struct {
	// Projects is the folder of the operator's configs.
	Projects  string
	Store     store.Settings
	Namespace string

	temporal atomic.Pointer[temporal.Client]
	// projects holds the client of each, by name.
	projects sync.Map
}

// Connected gives the team its Temporal, which a server may start without.
func (t *Team) Connected(c temporal.Client) { t.temporal.Store(&c) }

func (t *Team) client() (temporal.Client, error) {
	if c := t.temporal.Load(); c != nil {
		return *c, nil
	}
	return nil, errors.New("the server has not reached Temporal yet; try again in a moment")
}

// Ready fails if the server cannot reach Temporal. An outage of the store only delays evidence, and does not count.
func (t *Team) Ready(ctx context.Context) error {
	c, err := t.client()
	if err == nil {
		_, err = c.CheckHealth(ctx, nil)
	}
	return err
}

// Project returns the project of that name, if the operator has configured one.
func (t *Team) Project(name string) (*Client, bool) {
	p := &teamProject{Team: t, name: name}
	if info, err := os.Stat(p.file()); !config.IsProjectName(name) || err != nil || info.IsDir() {
		return nil, false
	}
	p.Client = &Client{Shared: true, site: p, poll: viewLife, views: &views{}}
	known, _ := t.projects.LoadOrStore(name, p.Client)
	return known.(*Client), true
}

// Check returns what is wrong with a project's config.
func (t *Team) Check(name string) error {
	_, err := (&teamProject{Team: t, name: name}).config()
	return err
}

// Names lists the projects.
func (t *Team) Names() (names []string) {
	entries, _ := os.ReadDir(t.Projects)
	for _, e := range entries {
		if name, ok := strings.CutSuffix(e.Name(), ".json"); ok && config.IsProjectName(name) {
			names = append(names, name)
		}
	}
	return names
}

// Backlog counts the runs that wait for a slot, by the capability that they need.
func (t *Team) Backlog(ctx context.Context) (map[string]int, error) {
	counts, asked := map[string]int{}, map[queue.Need]bool{}
	for _, name := range t.Names() {
		settings, err := (&teamProject{Team: t, name: name}).config()
		if err != nil {
			continue
		}
		for _, e := range settings.Targets {
			for _, need := range slices.DeleteFunc(e.Value.Needs(), func(n queue.Need) bool { return asked[n] }) {
				described, err := t.describeQueue(ctx, need.Claims())
				if asked[need] = true; err != nil {
					return nil, err
				}
				counts[need.Capability] += int(described.GetStats().GetApproximateBacklogCount())
			}
		}
	}
	return counts, nil
}

func (t *Team) describeQueue(ctx context.Context, name string) (*workflowservice.DescribeTaskQueueResponse, error) {
	c, err := t.client()
	if err != nil {
		return nil, err
	}
	return c.WorkflowService().DescribeTaskQueue(ctx, &workflowservice.DescribeTaskQueueRequest{
		Namespace: t.Namespace, TaskQueue: &taskqueue.TaskQueue{Name: name}, TaskQueueType: enums.TASK_QUEUE_TYPE_ACTIVITY, ReportStats: true,
	})
}

// staffed fails if no worker has lately offered what a run needs. After a restart Temporal knows of none for a moment.
func (t *Team) staffed(ctx context.Context, need queue.Need) error {
	for deadline := time.Now().Add(3 * time.Second); ; {
		described, err := t.describeQueue(ctx, need.Presence())
		if err != nil {
			return err
		}
		for _, poller := range described.GetPollers() {
			if time.Since(poller.GetLastAccessTime().AsTime()) < pollerLife {
				return nil
			}
		}
		if time.Now().After(deadline) || adapters.Sleep(ctx, 250*time.Millisecond) != nil {
			return errors.New(need.Unmet())
		}
	}
}
