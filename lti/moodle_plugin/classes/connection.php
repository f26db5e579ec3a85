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

namespace local_essaygrade;

use Firebase\JWT\JWT;
use mod_lti\local\ltiopenid\jwks_helper;
use moodle_exception;

/**
 * Connecting to essaygrade with an invitation.
 *
 * @package    local_essaygrade
 * @copyright  2027 The essaygrade contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class connection {
    /** @var string An invitation link: essaygrade's address, then the secret. */
    private const LINK = '~^(https?://[^\s?#@]+)/lti/register\?invitation=([\w-]+)$~';

    /**
     * The address of the essaygrade that is connected.
     *
     * @return string Empty if there is none.
     */
    public static function site(): string {
        return (string) get_config('local_essaygrade', 'site');
    }

    /**
     * Registers the tool, and hands essaygrade a token. A connection that works is kept if this fails.
     *
     * @param string $link The invitation link.
     */
    public static function connect(string $link): void {
        global $CFG;
        if (!preg_match(self::LINK, $link, $found)) {
            throw new moodle_exception('notaninvitation', 'local_essaygrade');
        }
        [, $site, $invitation] = $found;
        $digest = hash('sha256', $invitation);
        $earlier = account::tokens();
        if ($earlier && $digest === get_config('local_essaygrade', 'invitation')) {
            return;
        }

        $address = "$site/lti/register/moodle";
        $tool = new tool(self::post($address, ['invitation' => $invitation], 'registration'));
        account::set_up();
        $token = account::new_token();
        // The signature shows that this is the Moodle that essaygrade may know already by this client ID.
        $key = jwks_helper::get_private_key();
        $statement = JWT::encode([
            'iss' => $CFG->wwwroot,
            'exp' => time() + 5 * MINSECS,
            'invitation' => $digest,
            'client_id' => $tool->type->clientid,
            'deployment_id' => (string) $tool->type->id,
            'token' => $token,
        ], $key['key'], 'RS256', $key['kid']);
        try {
            self::post($address, ['invitation' => $invitation, 'statement' => $statement], 'connected');
        } catch (moodle_exception $exception) {
            account::revoke([$token]);
            throw $exception;
        }

        account::revoke($earlier);
        $tool->activate();
        set_config('site', $site, 'local_essaygrade');
        set_config('typeid', $tool->type->id, 'local_essaygrade');
        set_config('invitation', $digest, 'local_essaygrade');
        reach::update();
    }

    /**
     * Sends a form to essaygrade.
     *
     * @param string $address Where to.
     * @param string[] $form The fields.
     * @param string $name The field of the reply that is wanted.
     * @return array That field.
     */
    private static function post(string $address, array $form, string $name): array {
        global $CFG;
        require_once($CFG->libdir . '/filelib.php');
        $curl = new \curl();
        $body = $curl->post($address, http_build_query($form, '', '&'), [
            'CURLOPT_FOLLOWLOCATION' => 0,
            'CURLOPT_SSL_VERIFYPEER' => true,
            'CURLOPT_SSL_VERIFYHOST' => 2,
            'CURLOPT_TIMEOUT' => 90,
        ]);
        $status = $curl->get_info()['http_code'] ?? 0;
        if ($curl->get_errno() || !$status) {
            throw new moodle_exception('unreachable', 'local_essaygrade', '', rtrim($curl->error ?: $body, '.') . '.');
        }
        $reply = json_decode($body, true);
        if (is_string($reply['error'] ?? null)) {
            throw new moodle_exception('refused', 'local_essaygrade', '', $reply['error']);
        }
        if ($status != 200 || !is_array($reply[$name] ?? null)) {
            throw new moodle_exception('unexpectedreply', 'local_essaygrade', '', $status);
        }
        return $reply[$name];
    }
}
