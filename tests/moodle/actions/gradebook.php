<?php
// What a teacher does in "Gradebook setup". Items and categories go by their names.

namespace actions;

function item_named(int $course, string $name): \grade_item {
    return \grade_item::fetch(['courseid' => $course, 'itemname' => $name]);
}

/** The course becomes a weighted mean of `$categories`, each a weight and an item, which add up by `$within`. */
function weighted_categories(int $course, array $categories, int $within): void {
    $top = \grade_category::fetch_course_category($course);
    $top->aggregation = GRADE_AGGREGATE_WEIGHTED_MEAN;
    $top->update();
    $total = $top->load_grade_item();
    $total->grademax = 100;
    $total->update();
    foreach ($categories as $name => [$weight, $item]) {
        $total = add_category($course, $name, $within)->load_grade_item();
        $total->aggregationcoef = $weight;
        $total->update();
        move_item($course, $item, $name);
        if ($within === GRADE_AGGREGATE_WEIGHTED_MEAN) {
            weigh($course, $item, 1);
        }
    }
}

function add_category(int $course, string $name, int $aggregation): \grade_category {
    $made = make()->create_grade_category(['courseid' => $course, 'fullname' => $name, 'aggregation' => $aggregation]);
    return \grade_category::fetch(['id' => $made->id]);
}

function move_item(int $course, string $item, string $category): void {
    item_named($course, $item)->set_parent(\grade_category::fetch(['courseid' => $course, 'fullname' => $category])->id);
}

/** Into a new category of no weight. It is Natural, the only kind that a default Moodle offers. */
function set_aside(int $course, string $item): void {
    $total = add_category($course, 'Not counted', GRADE_AGGREGATE_SUM)->load_grade_item();
    [$total->weightoverride, $total->aggregationcoef2, $total->aggregationcoef] = [1, 0, 0];
    $total->update();
    move_item($course, $item, 'Not counted');
}

function weigh(int $course, string $item, float $weight): void {
    $item = item_named($course, $item);
    if ($item->get_parent_category()->aggregation == GRADE_AGGREGATE_SUM) {
        [$item->weightoverride, $item->aggregationcoef2] = [1, $weight / 100];
    } else {
        $item->aggregationcoef = $weight;
    }
    $item->update();
}

/** `$hidden` is 0, 1 or the time until which it is hidden. */
function hide_item(int $course, string $item, int $hidden): void {
    item_named($course, $item)->set_hidden($hidden, true);
}

/** What cron does for a report that says "Recalculating grades". */
function recalculate_grades(): void {
    foreach (\core\task\manager::get_adhoc_tasks(\core_course\task\regrade_final_grades::class) as $queued) {
        $task = \core\task\manager::get_adhoc_task($queued->get_id());
        $task->execute();
        \core\task\manager::adhoc_task_complete($task);
    }
}
