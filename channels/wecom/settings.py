"""The settings of a self-built app, which customer service uses too."""

from channels.base import BaseUrl, ChannelSettings, Host, Secret
from channels.wecom.api import Api
from channels.wecom.envelope import AesKey, Envelope


class CorpSettings(ChannelSettings):
    corp_id: str
    secret: Secret
    token: Secret
    encoding_aes_key: AesKey
    api_base: BaseUrl = "https://qyapi.weixin.qq.com"

    def envelope(self) -> Envelope:
        return Envelope(self.token.get_secret_value(), self.encoding_aes_key.get_secret_value(), self.corp_id)

    def api(self, host: Host) -> Api:
        return Api(self.api_base, self.corp_id, self.secret, host)
