<?php
// This file is part of Moodle - https://moodle.org/
//
// Moodle is free software: you can redistribute it and/or modify
// it under the terms of the GNU General Public License as published by
// the Free Software Foundation, either version 3 of the License, or
// (at your option) any later version.
//
// Moodle is distributed in the hope that it will be useful,
// but WITHOUT ANY WARRANTY; without even the implied warranty of
// MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the
// GNU General Public License for more details.
//
// You should have received a copy of the GNU General Public License
// along with Moodle.  If not, see <https://www.gnu.org/licenses/>.

namespace local_essaygrade\quiz;

use core\context;
use moodle_url;
use question_attempt;
use question_definition;
use question_utils;

/**
 * Reads what was written: essay and short-answer questions, and the answers to them.
 *
 * @package    local_essaygrade
 * @copyright  2027 The essaygrade contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class writing {
    /** @var string[] The question types that essaygrade grades. */
    private const TYPES = ['essay', 'shortanswer'];

    /** @var array[] The questions whose answers have been read, by ID. */
    private array $questions = [];

    /**
     * Constructor.
     *
     * @param context $context The quiz's context.
     */
    public function __construct(
        /** @var context The quiz's context. */
        private readonly context $context
    ) {
    }

    /**
     * Converts a stored text to HTML, with no filter applied.
     *
     * @param string $text The text.
     * @param int|string $format Its format.
     * @return string Not cleaned, so not fit to be shown.
     */
    public static function html(string $text, int|string $format): string {
        $text = preg_replace('/\s*<!-- File hash: [0-9a-zA-Z]{32} -->\s*$/', '', $text);
        if ($format == FORMAT_HTML) {
            return $text;
        }
        return format_text($text, $format, ['filter' => false, 'noclean' => true, 'para' => false]);
    }

    /**
     * Describes an answer, and remembers its question.
     *
     * @param question_attempt $qa The question, as it was attempted.
     * @return array Empty for a question of another type.
     */
    public function answer(question_attempt $qa): array {
        $question = $qa->get_question(false);
        if (!in_array($question->get_type_name(), self::TYPES)) {
            return [];
        }
        $this->questions[$question->id] ??= $this->question($question);
        $text = (string) $qa->get_last_qt_var('answer', '');
        $ishtml = str_starts_with($question->responseformat ?? '', 'editor');
        $files = [];
        foreach ($question->qtype->response_file_areas() as $area) {
            foreach ($qa->get_last_qt_files($area, $this->context->id) as $file) {
                $url = moodle_url::make_webservice_pluginfile_url(
                    $file->get_contextid(),
                    $file->get_component(),
                    $file->get_filearea(),
                    "{$qa->get_usage_id()}/{$qa->get_slot()}/{$file->get_itemid()}",
                    $file->get_filepath(),
                    $file->get_filename(),
                    true
                );
                $files[] = [
                    'filename' => $file->get_filename(),
                    'filesize' => $file->get_filesize(),
                    'fileurl' => $url->out(false),
                ];
            }
        }
        return [
            'answer' => $ishtml ? self::html($text, $qa->get_last_qt_var('answerformat', FORMAT_HTML)) : $text,
            'answerishtml' => $ishtml,
            'files' => $files,
        ];
    }

    /**
     * Lists the questions whose answers have been read.
     *
     * @return array[]
     */
    public function questions(): array {
        return array_values($this->questions);
    }

    /**
     * Describes one version of a question.
     *
     * @param question_definition $question The question.
     * @return array
     */
    private function question(question_definition $question): array {
        $accepted = [];
        foreach ($question->answers ?? [] as $answer) {
            if ($answer->fraction > 1 - question_utils::MARK_TOLERANCE) {
                $accepted[] = $question->clean_response($answer->answer);
            }
        }
        return [
            'id' => $question->id,
            'text' => $this->shown($question->questiontext, $question->questiontextformat),
            'graderinfo' => $this->shown($question->graderinfo ?? '', $question->graderinfoformat ?? FORMAT_HTML),
            'accepted' => $accepted,
        ];
    }

    /**
     * Filters a teacher's text, so that one in several languages comes in one.
     *
     * @param string $text The text.
     * @param int|string $format Its format.
     * @return string HTML, in which a picture has only its name.
     */
    private function shown(string $text, int|string $format): string {
        $options = ['context' => $this->context, 'noclean' => true, 'para' => false];
        return format_text(str_replace('@@PLUGINFILE@@/', '', $text), $format, $options);
    }
}
