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

namespace local_essaygrade\form;

defined('MOODLE_INTERNAL') || die();

require_once($CFG->libdir . '/formslib.php');

/**
 * The field for essaygrade's invitation.
 *
 * @package    local_essaygrade
 * @copyright  2027 The essaygrade contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class invitation_form extends \moodleform {
    /**
     * Defines the form.
     */
    protected function definition() {
        $form = $this->_form;
        $label = get_string('invitation', 'local_essaygrade');
        $form->addElement('text', 'invitation', $label, ['size' => 80, 'autocomplete' => 'off']);
        $form->setType('invitation', PARAM_RAW_TRIMMED);
        $form->addRule('invitation', null, 'required');
        $form->addHelpButton('invitation', 'invitation', 'local_essaygrade');
        $this->add_action_buttons(false, get_string('connect', 'local_essaygrade'));
    }
}
